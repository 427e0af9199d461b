add_executable(runtime_benchmarks
  bookkeeping_benchmark.cpp
  bounds_benchmark.cpp
  launch_benchmark.cpp
  transfer_benchmark.cpp
  endurance_benchmark.cpp)
kiln_own_target(runtime_benchmarks)
target_link_libraries(runtime_benchmarks PRIVATE benchmark_common OpenCL::OpenCL)
kiln_add_kernels(runtime_benchmarks)

if(CMAKE_CUDA_COMPILER)
  add_library(runtime_cuda_peer STATIC cuda_peer.cu)
  set_target_properties(runtime_cuda_peer PROPERTIES CUDA_STANDARD 17 CUDA_ARCHITECTURES all-major)
  target_compile_definitions(runtime_cuda_peer INTERFACE KILN_HAVE_CUDA)
  target_link_libraries(runtime_benchmarks PRIVATE runtime_cuda_peer)
endif()
