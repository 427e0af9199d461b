cmake_minimum_required(VERSION 3.25)
project(Binding LANGUAGES CXX)

find_package(Kiln 0.1 REQUIRED)

add_library(first STATIC first.cpp)
add_library(second SHARED second.cpp)
add_executable(app main.cpp)
kiln_add_kernels(first second app)
target_link_libraries(app PRIVATE first second)

file(GENERATE OUTPUT tools.txt CONTENT "$<TARGET_FILE:Kiln::launch>\n$<TARGET_FILE:Kiln::translate>\n")
