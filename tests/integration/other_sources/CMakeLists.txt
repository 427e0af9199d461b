cmake_minimum_required(VERSION 3.25)
project(OtherSources CXX)

find_package(Kiln REQUIRED)
add_executable(app main.cpp model.cpp gain.cpp)
kiln_add_kernels(app)
set_source_files_properties(model.cpp PROPERTIES COMPILE_DEFINITIONS BIAS=5)
