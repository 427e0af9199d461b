find_package(TBB CONFIG REQUIRED)

add_executable(algorithm_benchmarks algorithm_benchmark.cpp sort_benchmark.cpp)
kiln_add_kernels(algorithm_benchmarks)
kiln_own_target(algorithm_benchmarks)
target_link_libraries(algorithm_benchmarks PRIVATE benchmark_common OpenMP::OpenMP_CXX TBB::tbb)

if(CMAKE_CUDA_COMPILER)
  find_package(CUDAToolkit REQUIRED)
  add_library(algorithm_cuda_peers STATIC cuda_peers.cu cuda_sort_peers.cu)
  # CUB is tuned for the architecture that it is built for, and takes long to build for each.
  set(KILN_CUB_ARCHITECTURE 90 CACHE STRING "The GPU architecture that CUB is built for")
  set_target_properties(algorithm_cuda_peers PROPERTIES
    CUDA_STANDARD 17
    CUDA_ARCHITECTURES ${KILN_CUB_ARCHITECTURE})
  target_compile_definitions(algorithm_cuda_peers INTERFACE KILN_HAVE_CUDA)
  target_link_libraries(algorithm_cuda_peers PRIVATE CUDA::curand)
  target_link_libraries(algorithm_benchmarks PRIVATE algorithm_cuda_peers)
endif()
