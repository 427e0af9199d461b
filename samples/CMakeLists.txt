find_path(KILN_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
find_library(KILN_STB_LIBRARY stb REQUIRED)
find_package(glm CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(CLBlast CONFIG QUIET)
find_package(OpenCL QUIET)
find_package(OpenMP QUIET COMPONENTS CXX)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)

add_library(sample_pictures INTERFACE)
target_include_directories(sample_pictures SYSTEM INTERFACE ${KILN_STB_INCLUDE_DIR})
target_link_libraries(sample_pictures INTERFACE ${KILN_STB_LIBRARY})

add_custom_target(samples)

set(devices threads)
if(KILN_BUILD_TRANSLATOR)
  list(APPEND devices opencl)
endif()

# The remaining arguments are libraries.
function(kiln_sample_program name)
  add_executable(${name} ${name}.cpp)
  kiln_add_kernels(${name})
  kiln_own_target(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(samples ${name})
endfunction()

# The remaining arguments are the command, in which DEVICE stands for the device.
function(kiln_sample_test name device)
  list(TRANSFORM ARGN REPLACE DEVICE ${device})
  add_test(NAME samples.${name}.${device} COMMAND ${ARGN})
  set_tests_properties(samples.${name}.${device} PROPERTIES
    LABELS samples
    TIMEOUT 120
    ENVIRONMENT "KILN_DEVICE=${device};KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()

# The arguments before LINK are those of a run that is small enough for a test.
function(kiln_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 sample "" "" LINK)
  kiln_sample_program(${name} ${sample_LINK})
  foreach(device IN LISTS devices)
    kiln_sample_test(${name} ${device} ${name} ${sample_UNPARSED_ARGUMENTS})
  endforeach()
endfunction()

kiln_sample(black_scholes 1009)
kiln_sample(correlation 30)
kiln_sample(image_filters mandelbrot-DEVICE.png filtered-DEVICE LINK sample_pictures)
kiln_sample(life 50 21 life-DEVICE.png LINK sample_pictures)
kiln_sample(mandelbrot 200 mandelbrot-DEVICE.png LINK sample_pictures)
kiln_sample(map_reduce 40000)
kiln_sample(matrix_multiply 50)
kiln_sample(monte_carlo 1009)
kiln_sample(nbody 300 3)
kiln_sample(path_tracer 80 4 path_tracer-DEVICE.png LINK sample_pictures glm::glm)
kiln_sample(progress 10 LINK Threads::Threads)
kiln_sample(squares)
kiln_sample(vector_add 1009)
foreach(device IN LISTS devices)
  set_tests_properties(samples.mandelbrot.${device} PROPERTIES FIXTURES_SETUP picture.${device})
  set_tests_properties(samples.image_filters.${device} PROPERTIES FIXTURES_REQUIRED picture.${device})
endforeach()

# It names each device itself.
kiln_sample_program(several_devices)
kiln_sample_test(several_devices threads several_devices 10007)

if(OpenMP_CXX_FOUND AND KILN_BUILD_TRANSLATOR)
  kiln_sample(openmp_heat LINK OpenMP::OpenMP_CXX)
  kiln_add_kernels(openmp_heat OFFLOAD)
  foreach(device IN LISTS devices)
    # Nothing but the statistics says where it ran.
    set_property(TEST samples.openmp_heat.${device} APPEND PROPERTY ENVIRONMENT
      KILN_OFFLOAD=always KILN_STATS=1 OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive)
    set_tests_properties(samples.openmp_heat.${device} PROPERTIES
      PASS_REGULAR_EXPRESSION "lambda at openmp_heat.cpp:[0-9]+  [^\n]* 100  " FAIL_REGULAR_EXPRESSION WRONG)
  endforeach()
endif()

if(CLBlast_FOUND AND OpenCL_FOUND AND KILN_BUILD_TRANSLATOR)
  kiln_sample_program(clblast_gemm clblast OpenCL::OpenCL)
  kiln_sample_test(clblast_gemm opencl clblast_gemm 37)
endif()

# These two libraries take long to build their own kernels, so of the test runs only the long one has
# their samples.
if(OpenCL_FOUND AND KILN_BUILD_TRANSLATOR AND (KILN_LONG_TESTS OR NOT KILN_BUILD_TESTS))
  find_library(KILN_CLFFT_LIBRARY clFFT)
  if(KILN_CLFFT_LIBRARY)
    kiln_sample_program(clfft_filter ${KILN_CLFFT_LIBRARY} OpenCL::OpenCL)
    kiln_sample_test(clfft_filter opencl clfft_filter 8)
  endif()
  find_path(KILN_VIENNACL_INCLUDE_DIR viennacl/compressed_matrix.hpp)
  if(KILN_VIENNACL_INCLUDE_DIR)
    kiln_sample_program(viennacl_solve OpenCL::OpenCL)
    target_include_directories(viennacl_solve SYSTEM PRIVATE ${KILN_VIENNACL_INCLUDE_DIR})
    kiln_sample_test(viennacl_solve opencl viennacl_solve 37)
  endif()
endif()

if(MPI_CXX_FOUND)
  kiln_sample_program(heat_mpi MPI::MPI_CXX)
  kiln_sample_program(heat_mpi_managed MPI::MPI_CXX)
  kiln_add_kernels(heat_mpi_managed MANAGED)
  foreach(device IN LISTS devices)
    # The program, the ranks, and the plate's side.
    foreach(run IN ITEMS heat_mpi.1.50 heat_mpi.2.50 heat_mpi.3.50 heat_mpi_managed.3.400)
      string(REPLACE . ";" words ${run})
      list(POP_FRONT words program ranks side)
      kiln_sample_test(${program}.${ranks} ${device}
        ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${side} 30)
      # PoCL copies as a GPU would. Open MPI stays in shared memory, and accepts a container's user
      # and few cores.
      set_property(TEST samples.${program}.${ranks}.${device} APPEND PROPERTY ENVIRONMENT
        KILN_ZERO_COPY=0 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_rmaps_base_oversubscribe=1
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
    endforeach()
  endforeach()
endif()
