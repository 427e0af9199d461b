find_package(GTest CONFIG REQUIRED)

function(add_batch_program name)
  add_executable(${name} ${ARGN})
  kiln_own_target(${name})
  kiln_add_kernels(${name})
  target_include_directories(${name} PRIVATE ../runtime)
  target_link_libraries(${name} PRIVATE GTest::gmock_main)
  target_compile_options(${name} PRIVATE -O0)
endfunction()

function(add_batch_test name)
  add_watched_test(batch.${name} "kiln: warning" ${ARGN})
endfunction()

add_batch_program(batch fusion_test.cpp sequences_test.cpp)
target_compile_definitions(batch PRIVATE KILN_SIMD=1)

# Oclgrind builds a program many times faster than a real driver, so it gets most of the seeds. Its
# queue serves only one thread at a time.
set(oclgrind KILN_DEVICE=opencl KILN_ZERO_COPY=0 ${KILN_OCLGRIND} --data-races $<TARGET_FILE:batch>
  --gtest_filter=-*.Threads*)
add_batch_test(Oclgrind KILN_TEST_SEEDS=8 ${oclgrind})
add_batch_test(Merged KILN_MERGE=4x2,unroll=2,bold KILN_TEST_SEED=100 KILN_TEST_SEEDS=3 ${oclgrind})
add_batch_test(InPlace KILN_DEVICE=opencl KILN_TEST_SEEDS=1 $<TARGET_FILE:batch>
  --gtest_filter=Batch.*:Sequences.*)
add_batch_test(Lanes KILN_DEVICE=threads KILN_SIMD=baseline KILN_THREADS=3 KILN_TEST_SEEDS=200
  $<TARGET_FILE:batch>)

add_batch_program(batch_process process_test.cpp ../runtime/process/fresh_process.cpp)
target_compile_definitions(batch_process PRIVATE KILN_SIMD=1)
target_link_libraries(batch_process PRIVATE runtime_fake_driver)
add_test(NAME batch.process COMMAND batch_process)
set_tests_properties(batch.process PROPERTIES ENVIRONMENT KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
