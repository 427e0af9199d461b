cmake_minimum_required(VERSION 3.25)
project(Kiln VERSION 0.1.0 DESCRIPTION "Runs ordinary C++ lambdas and classes on a GPU" LANGUAGES C CXX)

option(KILN_BUILD_TRANSLATOR "Build the translator, which needs Clang and LLVM 19" ON)
option(KILN_BUILD_TESTS "Build the tests" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/KilnWarnings.cmake)
include(cmake/KilnAddKernels.cmake)

add_subdirectory(runtime)
if(KILN_BUILD_TRANSLATOR)
  add_subdirectory(translator)
endif()
if(KILN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
