# A user's project: the conformance tests that lean on the standard library, built by another
# toolchain against an installed Kiln. scripts/run-toolchains builds it once for each.
cmake_minimum_required(VERSION 3.25)
project(KilnToolchain LANGUAGES CXX)
enable_testing()

find_package(Kiln REQUIRED translator)
set(CMAKE_CXX_STANDARD 20 CACHE STRING "The language standard")

# From its sources, since the system's library is for the system's standard library.
find_path(GOOGLETEST_DIR googletest/src/gtest-all.cc PATHS /usr/src/googletest REQUIRED)
set(conformance ${CMAKE_CURRENT_SOURCE_DIR}/../conformance)
add_library(on_device OBJECT ${conformance}/on_device.cpp ${GOOGLETEST_DIR}/googletest/src/gtest-all.cc
  ${GOOGLETEST_DIR}/googletest/src/gtest_main.cc ${GOOGLETEST_DIR}/googlemock/src/gmock-all.cc)
set_target_properties(on_device PROPERTIES UNITY_BUILD ON)
foreach(library IN ITEMS googletest googlemock)
  target_include_directories(on_device SYSTEM PUBLIC ${GOOGLETEST_DIR}/${library}/include
                                              PRIVATE ${GOOGLETEST_DIR}/${library})
endforeach()
target_link_libraries(on_device PUBLIC Kiln::kiln)

# The remaining arguments are settings. A test fails unless each kernel ran on its device.
function(add_unit name source)
  add_executable(${name} ${source})
  kiln_add_kernels(${name})
  target_link_libraries(${name} PRIVATE on_device)
  target_compile_definitions(${name} PRIVATE KILN_WARNINGS=0)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Running 0 tests"
    ENVIRONMENT "KILN_DEVICE=opencl;KILN_CACHE_DIR=${CMAKE_BINARY_DIR}/../cache;${ARGN}")
endfunction()

foreach(name IN ITEMS addresses algorithms complex data failures groups language math pointers standard_library)
  add_unit(${name} ${conformance}/${name}_test.cpp)
endforeach()
# From release 15 an unoptimised libstdc++ has assertions, and its own `pow` of a NaN fails one.
target_compile_definitions(complex PRIVATE _GLIBCXX_NO_ASSERTIONS)
add_unit(index_checks ${conformance}/index_checks_test.cpp KILN_CHECK=1)
add_unit(library library_test.cpp)
