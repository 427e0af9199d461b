# `cpack` makes one Debian package of all that is installed. Each setting may be given with -D.

macro(kiln_package_default name)
  if(NOT DEFINED CPACK_${name})
    set(CPACK_${name} ${ARGN})
  endif()
endmacro()

kiln_package_default(GENERATOR DEB)
kiln_package_default(PACKAGE_CONTACT "The Kiln project")
kiln_package_default(STRIP_FILES ON)
kiln_package_default(DEBIAN_FILE_NAME DEB-DEFAULT)
kiln_package_default(DEBIAN_PACKAGE_SECTION devel)
kiln_package_default(DEBIAN_PACKAGE_DESCRIPTION
  "Kiln translates C++ kernels to OpenCL C as they are compiled, and runs them\non an OpenCL device or on a thread pool.")

# dpkg-shlibdeps finds the libraries that are linked. Beyond those, the runtime opens the OpenCL
# loader, and the translator reads Clang's own headers. libLLVM is named because dpkg-shlibdeps can
# take the link to it in LLVM's folder for the library, and leave it out.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(depends "ocl-icd-libopencl1 | libopencl1")
if(KILN_BUILD_TRANSLATOR)
  string(APPEND depends ", libllvm${KILN_LLVM_MAJOR}, libclang-common-${KILN_LLVM_MAJOR}-dev")
endif()
kiln_package_default(DEBIAN_PACKAGE_DEPENDS "${depends}")
kiln_package_default(DEBIAN_PACKAGE_RECOMMENDS "g++ | c++-compiler, pkgconf, pocl-opencl-icd | opencl-icd")
kiln_package_default(DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.25), opencl-c-headers")

# So that the package of a program that uses Kiln comes to depend on this one.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

# Folders would otherwise keep the umask of the one who packs them.
set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_BINARY_DIR}/packaging/permissions.cmake")
file(WRITE "${CPACK_PRE_BUILD_SCRIPTS}"
  [[execute_process(COMMAND chmod -R go=u-w "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)]])

set(CPACK_SOURCE_IGNORE_FILES "/\\.git" "${PROJECT_SOURCE_DIR}/build[^/]*/")
set(CPACK_VERBATIM_VARIABLES ON)

include(CPack)
