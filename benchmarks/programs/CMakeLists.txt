add_executable(program_benchmarks kiln_programs.cpp program_benchmark.cpp)
kiln_add_kernels(program_benchmarks)
kiln_own_target(program_benchmarks)
target_link_libraries(program_benchmarks PRIVATE benchmark_common)

add_executable(managed_benchmarks
  heap_benchmark.cpp heap_programs.cpp kiln_programs.cpp program_benchmark.cpp)
kiln_add_kernels(managed_benchmarks MANAGED)
kiln_own_target(managed_benchmarks)
target_compile_definitions(managed_benchmarks PRIVATE KILN_ON_THE_HEAP)
target_link_libraries(managed_benchmarks PRIVATE benchmark_common)

add_library(openmp_programs OBJECT openmp_programs.cpp)
kiln_own_target(openmp_programs)
target_compile_definitions(openmp_programs PRIVATE KILN_OPENMP_PROGRAMS=openMpPrograms)
target_link_libraries(openmp_programs PUBLIC OpenMP::OpenMP_CXX)

add_executable(offload_benchmarks kiln_programs.cpp openmp_programs.cpp program_benchmark.cpp)
kiln_add_kernels(offload_benchmarks OFFLOAD)
kiln_own_target(offload_benchmarks)
target_compile_definitions(offload_benchmarks PRIVATE
  KILN_WITH_OPENMP KILN_OPENMP_PROGRAMS=offloadedPrograms KILN_REMARKS)
target_link_libraries(offload_benchmarks PRIVATE benchmark_common openmp_programs)

add_executable(startup_benchmark startup_benchmark.cpp)
kiln_add_kernels(startup_benchmark)
kiln_own_target(startup_benchmark)
target_compile_definitions(startup_benchmark PRIVATE KILN_SIMD=0)

if(CMAKE_CUDA_COMPILER AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.4)
  add_library(program_cuda_peer STATIC cuda_programs.cu)
  # Native code for Hopper, for which CUB is then tuned. The driver compiles the PTX for later GPUs.
  set_target_properties(program_cuda_peer PROPERTIES CUDA_ARCHITECTURES 90)
  target_compile_options(program_cuda_peer PRIVATE -std=c++20 -O3 --extended-lambda)
  target_compile_definitions(program_cuda_peer INTERFACE KILN_HAVE_CUDA)
  target_link_libraries(program_benchmarks PRIVATE program_cuda_peer)
  target_link_libraries(managed_benchmarks PRIVATE program_cuda_peer)
  target_link_libraries(offload_benchmarks PRIVATE program_cuda_peer)
endif()
