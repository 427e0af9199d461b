find_package(GTest CONFIG REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

function(add_algorithms_program name)
  add_executable(${name} ${ARGN})
  kiln_own_target(${name})
  kiln_add_kernels(${name})
  target_link_libraries(${name} PRIVATE on_device GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O0)
endfunction()

function(add_algorithms_test name)
  add_watched_test(algorithms.${name} "kiln: warning" ${ARGN})
endfunction()

add_algorithms_program(algorithms sorting_test.cpp)
add_algorithms_test(Sorting $<TARGET_FILE:algorithms>)

if(NOT KILN_LONG_TESTS)
  return()
endif()

add_algorithms_program(algorithms_long element_types_test.cpp standard_algorithms_test.cpp)
target_link_libraries(algorithms_long PRIVATE Eigen3::Eigen)
target_compile_definitions(algorithms_long PRIVATE KILN_SIMD=1)
add_algorithms_test(Long $<TARGET_FILE:algorithms_long>)

# With 20 compute units, a sort has more groups than a group has items, as on a large GPU.
set(copying KILN_DEVICE=opencl KILN_ZERO_COPY=0)
set(like_a_gpu ${copying} POCL_MAX_PTHREAD_COUNT=20)
add_algorithms_test(Sorting.copied ${like_a_gpu} $<TARGET_FILE:algorithms>)
add_algorithms_test(Long.copied ${like_a_gpu} $<TARGET_FILE:algorithms_long>)

set(oclgrind KILN_DEVICE=opencl ${KILN_OCLGRIND} --data-races)
add_algorithms_test(Sorting.Oclgrind ${oclgrind} $<TARGET_FILE:algorithms>)
add_algorithms_test(Long.Oclgrind ${oclgrind} $<TARGET_FILE:algorithms_long>)

add_algorithms_program(algorithms_managed standard_algorithms_test.cpp)
kiln_add_kernels(algorithms_managed MANAGED)
target_include_directories(algorithms_managed PRIVATE ../runtime)
add_algorithms_test(Managed ${copying} $<TARGET_FILE:algorithms_managed>)
