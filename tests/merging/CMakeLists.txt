find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
find_program(KILN_OCLGRIND oclgrind REQUIRED)

add_library(merging_cases OBJECT adopted_memory_test.cpp atomic_cases.cpp flow_cases.cpp
  group_cases.cpp index_cases.cpp lane_cases.cpp memory_cases.cpp overlap_cases.cpp staging_cases.cpp)
kiln_own_target(merging_cases)
kiln_add_kernels(merging_cases)
target_link_libraries(merging_cases PRIVATE GTest::gtest OpenCL::OpenCL)

add_executable(merging same_bits_test.cpp trial.cpp ways.cpp)
kiln_own_target(merging)
target_link_libraries(merging PRIVATE merging_cases Kiln::kiln GTest::gtest)

# The host's code is only the expected answer, and builds several times faster this way.
target_compile_options(merging_cases PRIVATE -O0)
target_compile_options(merging PRIVATE -O0)
target_compile_definitions(merging_cases PRIVATE KILN_SIMD=1)

# For scripts/time_lanes.py, which links it with random cases.
add_library(time_cases OBJECT time_cases.cpp trial.cpp)
kiln_own_target(time_cases)
target_link_libraries(time_cases PRIVATE Kiln::kiln)
target_compile_options(time_cases PRIVATE -O1)

# Oclgrind only prints what it finds, and a program that a driver rejects is only a warning.
function(add_merging_test name)
  add_test(NAME merging.${name} COMMAND ${CMAKE_COMMAND} -E env KILN_DEVICE=opencl ${ARGN})
  set_tests_properties(merging.${name} PROPERTIES FAIL_REGULAR_EXPRESSION
    "Running 0 tests|Invalid (read|write)|data race|divergence|OCLGRIND FATAL|Unaligned|cannot be merged as")
endfunction()

# Oclgrind builds a program many times faster than a real driver, so it gets most of the ways.
set(oclgrind KILN_ZERO_COPY=0 ${KILN_OCLGRIND} --data-races)
foreach(suite IN ITEMS Atomics Flow Groups Indices Memory Overlap Staging)
  # By default PoCL hides a division by zero. It takes seconds to build a staged program.
  if(KILN_LONG_TESTS OR NOT suite STREQUAL Staging)
    add_merging_test(${suite} POCL_SIGFPE_HANDLER=0 $<TARGET_FILE:merging> --gtest_filter=${suite}.*)
  endif()
  add_merging_test(${suite}.Oclgrind KILN_TEST_SEED=1 KILN_TEST_WAYS=3 ${oclgrind}
    $<TARGET_FILE:merging> --gtest_filter=${suite}.*)
endforeach()

# Nothing is built at run time, so each instruction set gets many inputs.
add_test(NAME merging.Lanes COMMAND ${CMAKE_COMMAND} -E env KILN_DEVICE=threads KILN_TEST_WAYS=24
  $<TARGET_FILE:merging> --gtest_filter=-*.Adopted*)

add_executable(pool pool_test.cpp)
kiln_own_target(pool)
kiln_add_kernels(pool)
target_link_libraries(pool PRIVATE GTest::gtest_main)
target_compile_options(pool PRIVATE -O1)
add_test(NAME pool.Lanes COMMAND pool --gtest_filter=Pool.*)
add_test(NAME pool.Lanes.checked COMMAND pool --gtest_filter=PoolChecks.*)
set_tests_properties(pool.Lanes PROPERTIES ENVIRONMENT KILN_THREADS=4)
set_tests_properties(pool.Lanes.checked PROPERTIES ENVIRONMENT KILN_CHECK=1)

if(NOT KILN_SANITIZE)
  add_executable(sanitized_user sanitized_user.cpp)
  kiln_own_target(sanitized_user)
  target_link_libraries(sanitized_user PRIVATE Kiln::kiln -fsanitize=thread)
  target_compile_options(sanitized_user PRIVATE -O0 -fsanitize=thread)
  add_test(NAME pool.ThreadSanitizer COMMAND sanitized_user)
  set_tests_properties(pool.ThreadSanitizer PROPERTIES ENVIRONMENT "KILN_DEVICE=threads;KILN_THREADS=4")
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_library(versions OBJECT versions.cpp)
  kiln_own_target(versions)
  kiln_add_kernels(versions)
  target_compile_options(versions PRIVATE -O1 -march=x86-64-v3)
  add_test(NAME pool.VersionsBelowMarch COMMAND ${CMAKE_NM} $<TARGET_OBJECTS:versions>)
  set_tests_properties(pool.VersionsBelowMarch PROPERTIES
    PASS_REGULAR_EXPRESSION "kiln_[^\n]*_avx2.*_avx512" FAIL_REGULAR_EXPRESSION "_baseline")
endif()

if(KILN_LONG_TESTS)
  # The algorithms mostly use group functions, and so are not merged. Oclgrind ignores fences.
  set(mergeable -Algorithms.*:Groups.TheLastItemToArrive*)
  add_merging_test(Conformance.Oclgrind KILN_MERGE=4x2,unroll=2,bold,accumulate ${oclgrind}
    $<TARGET_FILE:conformance> --gtest_filter=${mergeable})
  add_merging_test(Conformance.Staged KILN_MERGE=2x2,across,group=16x4,stage=4,crew=2 ${oclgrind}
    $<TARGET_FILE:conformance> --gtest_filter=${mergeable})

  add_test(NAME csmith.Lanes COMMAND ${PROJECT_SOURCE_DIR}/scripts/csmith.py 1 8 --batch 8 --functions 2
    --build ${PROJECT_BINARY_DIR})
  set_tests_properties(csmith.Lanes PROPERTIES ENVIRONMENT KILN_DEVICE=threads)
endif()
