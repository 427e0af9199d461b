# A strict project, whose settings Kiln's own sources would not build under.
cmake_minimum_required(VERSION 3.25)
project(Parent LANGUAGES CXX)
enable_testing()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_UNITY_BUILD ON)
string(APPEND CMAKE_CXX_FLAGS " -Wall -Wextra -Wpedantic -Werror")
add_compile_options(-Wshadow -Weffc++ "$<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast;-Wpadded>")
add_compile_options("$<IF:$<CXX_COMPILER_ID:MSVC>,/W4,-Wundef>" "$<IF:1,-Wcast-qual;-Wformat=2,/WX>")
add_definitions(-Werror)
add_library(warnings INTERFACE)
target_compile_options(warnings INTERFACE -Wswitch-default)
link_libraries(warnings)

# A header of the parent's that has the name of one of Kiln's.
file(WRITE "${PROJECT_BINARY_DIR}/include/support/text.hpp" "#error the parent's header\n")
include_directories("${PROJECT_BINARY_DIR}/include")

if(KILN_URL)
  include(FetchContent)
  FetchContent_Declare(Kiln GIT_REPOSITORY "${KILN_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Kiln)
else()
  add_subdirectory("${KILN_FOLDER}" kiln EXCLUDE_FROM_ALL)
endif()

add_library(helper without_kiln.cpp)
add_executable(app multiples.cpp)
target_link_libraries(app PRIVATE helper)
# A closure has padding too.
target_compile_options(app PRIVATE -Wno-padded)
kiln_add_kernels(app)
install(TARGETS app)

# The other two ways to build, for the test that brings their sources.
if(EXISTS ${PROJECT_SOURCE_DIR}/steps.cpp)
  find_package(OpenMP REQUIRED)
  add_executable(managed EXCLUDE_FROM_ALL main.cpp steps.cpp)
  kiln_add_kernels(managed MANAGED)
  add_executable(offloaded EXCLUDE_FROM_ALL loop.cpp)
  target_link_libraries(offloaded PRIVATE OpenMP::OpenMP_CXX)
  kiln_add_kernels(offloaded OFFLOAD)
  set_property(TARGET managed offloaded APPEND PROPERTY COMPILE_OPTIONS -Wno-padded)
endif()
