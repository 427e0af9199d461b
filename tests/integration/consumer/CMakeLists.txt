cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

find_package(Kiln 0.1 REQUIRED ${WANTED_COMPONENTS})
add_executable(app multiples.cpp)
kiln_add_kernels(app)
