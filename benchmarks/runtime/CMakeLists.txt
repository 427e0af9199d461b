find_package(benchmark CONFIG REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(runtime_benchmarks
  main.cpp
  launch_benchmark.cpp
  transfer_benchmark.cpp
  endurance_benchmark.cpp)
kiln_own_target(runtime_benchmarks)
target_link_libraries(runtime_benchmarks PRIVATE benchmark::benchmark OpenCL::OpenCL)
kiln_add_kernels(runtime_benchmarks)

# CUDA is a peer wherever its compiler is installed.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_library(runtime_cuda_peer STATIC cuda_peer.cu)
  set_target_properties(runtime_cuda_peer PROPERTIES CUDA_STANDARD 17 CUDA_ARCHITECTURES all-major)
  target_compile_definitions(runtime_cuda_peer INTERFACE KILN_HAVE_CUDA)
  target_link_libraries(runtime_benchmarks PRIVATE runtime_cuda_peer)
endif()
