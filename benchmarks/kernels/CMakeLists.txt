find_package(benchmark CONFIG REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(kernel_benchmarks
  ../runtime/main.cpp
  compare.cpp
  kernel_clock.cpp
  mandelbrot.cpp
  matrix_multiply.cpp
  vector_add.cpp)
kiln_add_kernels(kernel_benchmarks)
kiln_own_target(kernel_benchmarks)
target_include_directories(kernel_benchmarks PRIVATE ..)
target_link_libraries(kernel_benchmarks PRIVATE
  benchmark::benchmark OpenCL::OpenCL OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# So that libkiln finds the OpenCL functions that kernel_clock.cpp replaces.
set_target_properties(kernel_benchmarks PROPERTIES ENABLE_EXPORTS ON)
