cmake_minimum_required(VERSION 3.25)
project(Managed LANGUAGES CXX)
find_package(Kiln REQUIRED)
add_link_options(LINKER:--as-needed)

add_library(steps SHARED steps.cpp)
kiln_add_kernels(steps MANAGED)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE steps)
