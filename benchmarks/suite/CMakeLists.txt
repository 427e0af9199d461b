# Apart from the program, so that only the unit with kernels is translated.
add_library(suite_support OBJECT answer.cpp kiln_runner.cpp measure.cpp problems.cpp)
kiln_own_target(suite_support)
target_link_libraries(suite_support PUBLIC benchmark_common OpenMP::OpenMP_CXX)
# None of it is timed, and it builds in half the time.
target_compile_options(suite_support PRIVATE -O1)

set(KILN_PEER_ARCH native CACHE STRING "The processor that the OpenMP peer is built for")
add_library(suite_openmp_peer OBJECT openmp_runner.cpp)
kiln_own_target(suite_openmp_peer)
target_link_libraries(suite_openmp_peer PRIVATE benchmark_common OpenMP::OpenMP_CXX)
target_compile_options(suite_openmp_peer PRIVATE -O3 -march=${KILN_PEER_ARCH} -fno-math-errno)

add_executable(suite_benchmarks cases.cpp)
target_compile_options(suite_benchmarks PRIVATE -O2)
kiln_add_kernels(suite_benchmarks)
kiln_own_target(suite_benchmarks)
target_link_libraries(suite_benchmarks PRIVATE benchmark_common benchmark_kernel_clock suite_support
  suite_openmp_peer)
set_target_properties(suite_benchmarks PROPERTIES ENABLE_EXPORTS ON)

if(CMAKE_CUDA_COMPILER AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  add_library(suite_cuda_peers STATIC cublas_runner.cu cuda_kernels.cu cuda_runner.cu)
  # Native code for Hopper. The driver compiles the PTX for any other GPU.
  set_target_properties(suite_cuda_peers PROPERTIES CUDA_ARCHITECTURES "75-virtual;90-real")
  # These have no kernels, and nvcc takes four times as long over them.
  set_source_files_properties(cublas_runner.cu cuda_runner.cu PROPERTIES LANGUAGE CXX)
  set_target_properties(suite_cuda_peers PROPERTIES CXX_STANDARD 20)
  # CUDA_STANDARD 20 needs CMake 3.25.2.
  set(nvcc_options -std=c++20 -O3 --expt-relaxed-constexpr $<$<BOOL:${KILN_WERROR}>:-Werror=all-warnings>)
  target_compile_options(suite_cuda_peers PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>"
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${KILN_WERROR}>:-Werror>>")
  target_include_directories(suite_cuda_peers SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_include_directories(suite_cuda_peers PRIVATE .. ${PROJECT_SOURCE_DIR}/runtime/include)
  target_compile_definitions(suite_cuda_peers INTERFACE KILN_HAVE_CUDA)
  target_link_libraries(suite_support PUBLIC suite_cuda_peers)
endif()

# PoCL takes about a second to build a kernel, so it gets one case of each dimension.
function(kiln_suite_test device filter)
  add_test(NAME benchmarks.suite.${device} COMMAND suite_benchmarks --benchmark_filter=${filter})
  set_tests_properties(benchmarks.suite.${device} PROPERTIES
    LABELS benchmarks
    TIMEOUT 120
    FAIL_REGULAR_EXPRESSION "ERROR OCCURRED;Failed to match"
    ENVIRONMENT "KILN_DEVICE=${device};KILN_SUITE_TINY=1;KILN_SUITE_TUNING_SECONDS=0;OMP_NUM_THREADS=1;KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()

kiln_suite_test(threads all)
if(KILN_BUILD_TRANSLATOR)
  kiln_suite_test(opencl "(histogram|matrix_multiply|stencil_3d)/ragged")
endif()
