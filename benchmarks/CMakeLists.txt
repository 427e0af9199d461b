find_package(benchmark CONFIG REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# CUDA is a peer wherever its compiler is installed.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

add_subdirectory(common)
add_subdirectory(algorithms)
add_subdirectory(cpu)
add_subdirectory(kernels)
add_subdirectory(programs)
add_subdirectory(runtime)
add_subdirectory(suite)
