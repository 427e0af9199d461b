# Finds what Kiln is built from, and says what is missing and what that means.

find_package(Threads REQUIRED)
find_path(KILN_OPENCL_INCLUDE_DIR CL/cl.h DOC "The Khronos OpenCL headers")
# The static library, where there is one, leaves programs with less to depend on.
foreach(Boost_USE_STATIC_LIBS IN ITEMS ON OFF)
  if(NOT TARGET Boost::context)
    find_package(Boost 1.74 CONFIG QUIET COMPONENTS context)
  endif()
endforeach()

block()
  set(missing "")
  if(NOT EXISTS "${KILN_OPENCL_INCLUDE_DIR}/CL/cl.h")
    string(APPEND missing
      "Kiln's runtime needs the OpenCL headers, even on a machine with no GPU: CL/cl.h was not found. "
      "On Debian, install opencl-c-headers; from conda-forge, opencl-headers; "
      "or set KILN_OPENCL_INCLUDE_DIR to the folder that holds CL.\n")
  endif()
  if(NOT TARGET Boost::context)
    string(APPEND missing
      "Kiln's runtime needs Boost.Context 1.74 or later, for barriers on the thread pool: its "
      "library was not found. On Debian, install libboost-context-dev; from conda-forge, libboost-devel; "
      "or set Boost_ROOT to Boost's prefix.\n")
  endif()
  if(missing)
    message(FATAL_ERROR "${missing}")
  endif()
endblock()

# From here on KILN_BUILD_TRANSLATOR is on or off. The cache keeps AUTO, so the next run looks again.
if(KILN_BUILD_TRANSLATOR)
  include("${CMAKE_CURRENT_LIST_DIR}/KilnFindLLVM.cmake")
  if(KILN_LLVM_FOUND)
    message(STATUS "Kiln's translator uses LLVM ${KILN_LLVM_MAJOR} in ${KILN_LLVM_LIBRARY_DIR}")
  elseif(KILN_BUILD_TRANSLATOR MATCHES "^(AUTO|Auto|auto)$" AND NOT KILN_LLVM_VERSION)
    message(WARNING "${KILN_LLVM_REASON}\n"
      "Only the runtime will be built. The same programs build and run, but their kernels use the "
      "thread pool: never a GPU, nor Kiln's SIMD code. Configure again once LLVM is there, or with "
      "-DKILN_BUILD_TRANSLATOR=OFF to accept this.")
  else()
    message(FATAL_ERROR "${KILN_LLVM_REASON}\n"
      "To build the runtime alone, which runs every kernel on the thread pool, configure with "
      "-DKILN_BUILD_TRANSLATOR=OFF.")
  endif()
  set(KILN_BUILD_TRANSLATOR ${KILN_LLVM_FOUND})
endif()
