add_library(benchmark_common OBJECT main.cpp turns.cpp)
kiln_own_target(benchmark_common)
target_include_directories(benchmark_common PUBLIC ..)
target_link_libraries(benchmark_common PUBLIC Kiln::kiln benchmark::benchmark)

# A program that links this needs ENABLE_EXPORTS, so that libkiln finds the functions it replaces.
add_library(benchmark_kernel_clock OBJECT kernel_clock.cpp)
kiln_own_target(benchmark_kernel_clock)
target_link_libraries(benchmark_kernel_clock PUBLIC OpenCL::OpenCL ${CMAKE_DL_LIBS})
