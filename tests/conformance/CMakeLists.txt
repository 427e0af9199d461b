find_package(GTest REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_path(KILN_OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(KILN_OPENCV_CORE opencv_core REQUIRED)
find_program(KILN_OCLGRIND oclgrind REQUIRED)

add_library(on_device STATIC on_device.cpp)
kiln_own_target(on_device)
target_compile_options(on_device PRIVATE -O0)
target_link_libraries(on_device PUBLIC Kiln::kiln GTest::gtest)

# Where compilers may differ: these are built by a second host compiler too.
set(binding_sources algorithms_test.cpp closures_test.cpp data_test.cpp
  failures_test.cpp groups_test.cpp kernels_test.cpp language_test.cpp pointers_test.cpp
  statics_test.cpp)
set(other_sources addresses_test.cpp array_libraries_test.cpp complex_test.cpp eigen_test.cpp glm_test.cpp
  group_functions_test.cpp index_checks_test.cpp integers_test.cpp math_test.cpp random123_test.cpp
  standard_library_test.cpp stb_perlin_test.cpp vector_types_test.cpp)

add_executable(conformance ${binding_sources} ${other_sources})
kiln_own_target(conformance)
kiln_add_kernels(conformance)
target_include_directories(conformance SYSTEM PRIVATE ${KILN_OPENCV_INCLUDE_DIR})
target_link_libraries(conformance PRIVATE on_device Eigen3::Eigen ${KILN_OPENCV_CORE} GTest::gmock GTest::gtest_main)
# The host's code is only the expected answer, and builds several times faster this way.
target_compile_options(conformance PRIVATE -O0)
target_compile_definitions(conformance PRIVATE KILN_SIMD=1 KILN_WARNINGS=0)

# A suite at a time, so that they run side by side. Oclgrind only prints what it finds.
function(add_conformance_test name)
  add_test(NAME conformance.${name} COMMAND ${ARGN})
  set_tests_properties(conformance.${name} PROPERTIES FAIL_REGULAR_EXPRESSION
    "Running 0 tests|Invalid (read|write)|data race|divergence|OCLGRIND FATAL|Unaligned")
endfunction()

foreach(suite IN ITEMS Closures Data Failures Groups Kernels Language Integers Math StandardLibrary
                       Algorithms GroupFunctions VectorTypes EigenLibrary Glm Random123 StbPerlin
                       Addresses Statics ComplexMath Pointers ArrayLibraries)
  add_conformance_test(${suite} conformance --gtest_filter=${suite}.*)
endforeach()
add_conformance_test(Pointers.copied ${CMAKE_COMMAND} -E env KILN_DEVICE=opencl KILN_ZERO_COPY=0
  $<TARGET_FILE:conformance> --gtest_filter=Pointers.*:ArrayLibraries.*)
add_conformance_test(IndexChecks ${CMAKE_COMMAND} -E env KILN_CHECK=1 $<TARGET_FILE:conformance>
  --gtest_filter=IndexChecks.*)
foreach(set IN ITEMS baseline avx2 avx512)
  add_conformance_test(Lanes.${set} ${CMAKE_COMMAND} -E env KILN_DEVICE=threads KILN_SIMD=${set}
    $<TARGET_FILE:conformance>)
  set_tests_properties(conformance.Lanes.${set} PROPERTIES SKIP_REGULAR_EXPRESSION "ignoring KILN_SIMD")
endforeach()
# With checks, one test's atomics come to lie in a loop, and another's OpenCL C differs.
add_conformance_test(Lanes.checked ${CMAKE_COMMAND} -E env KILN_DEVICE=threads KILN_SIMD=baseline
  KILN_CHECK=1 $<TARGET_FILE:conformance> --gtest_filter=-*.FloatingPointAtomics*:*.WholeElements*)

if(NOT KILN_LONG_TESTS)
  return()
endif()

add_conformance_test(Checked ${CMAKE_COMMAND} -E env KILN_CHECK=1 $<TARGET_FILE:conformance>
  --gtest_filter=Groups.*:Data.*:Addresses.*)
# Oclgrind does not know that atomics can order one group after another.
add_conformance_test(Oclgrind ${CMAKE_COMMAND} -E env KILN_DEVICE=opencl ${KILN_OCLGRIND} --data-races
  $<TARGET_FILE:conformance> --gtest_filter=-*.TheLastItemToArrive*)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  find_program(KILN_SECOND_COMPILER clang++-19 REQUIRED)
else()
  find_program(KILN_SECOND_COMPILER g++ REQUIRED)
endif()
set(second_objects)
foreach(source IN LISTS binding_sources)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${source}.second.o)
  add_custom_command(OUTPUT ${object}
    COMMAND Kiln::launch ${KILN_SECOND_COMPILER} -std=c++20 -fPIE -DKILN_WARNINGS=0 -Wall -Wextra
            $<$<BOOL:${KILN_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR}/runtime/include
            -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
    DEPENDS ${source} kiln-launch
    DEPFILE ${object}.d
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND second_objects ${object})
endforeach()
add_executable(conformance_second_compiler ${second_objects})
set_target_properties(conformance_second_compiler PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(conformance_second_compiler PRIVATE on_device GTest::gmock GTest::gtest_main)

add_conformance_test(SecondCompiler conformance_second_compiler)
