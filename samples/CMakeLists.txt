find_path(KILN_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)
find_library(KILN_STB_LIBRARY stb REQUIRED)

add_custom_target(samples)

# The remaining arguments are those of a run that is small enough for a test.
function(kiln_sample name)
  add_executable(${name} ${name}.cpp)
  kiln_add_kernels(${name})
  kiln_own_target(${name})
  add_dependencies(samples ${name})

  set(devices threads)
  if(KILN_BUILD_TRANSLATOR)
    list(APPEND devices opencl)
  endif()
  foreach(device IN LISTS devices)
    list(TRANSFORM ARGN REPLACE DEVICE ${device} OUTPUT_VARIABLE arguments)
    add_test(NAME samples.${name}.${device} COMMAND ${name} ${arguments})
    set_tests_properties(samples.${name}.${device} PROPERTIES
      LABELS samples
      TIMEOUT 120
      ENVIRONMENT "KILN_DEVICE=${device};KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
  endforeach()
endfunction()

kiln_sample(vector_add 1009)
kiln_sample(matrix_multiply 50)
kiln_sample(mandelbrot 200 mandelbrot-DEVICE.png)
target_include_directories(mandelbrot SYSTEM PRIVATE ${KILN_STB_INCLUDE_DIR})
target_link_libraries(mandelbrot PRIVATE ${KILN_STB_LIBRARY})
