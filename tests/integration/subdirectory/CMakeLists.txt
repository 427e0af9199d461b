cmake_minimum_required(VERSION 3.25)
project(Subdirectory LANGUAGES CXX)

# FetchContent ends in add_subdirectory, so this stands for both.
include(FetchContent)
FetchContent_Declare(Kiln SOURCE_DIR "${KILN_SOURCE}")
FetchContent_MakeAvailable(Kiln)

add_executable(app main.cpp)
kiln_add_kernels(app)
