cmake_minimum_required(VERSION 3.25)
project(Offload LANGUAGES C CXX)
find_package(Kiln REQUIRED)
find_package(OpenMP REQUIRED)

add_executable(choices choices.cpp sum.c)
target_link_libraries(choices PRIVATE OpenMP::OpenMP_CXX)
target_compile_definitions(choices PRIVATE KILN_REMARKS)
kiln_add_kernels(choices OFFLOAD)
