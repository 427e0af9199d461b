# Looks for the Clang and LLVM that the translator is built with. KILN_LLVM_VERSION or LLVM_DIR picks
# one; otherwise it is the first supported release that is installed whole. This sets
#
#   KILN_LLVM_FOUND
#   KILN_LLVM_REASON       if none is found: sentences that say what is missing
#   KILN_LLVM_MAJOR, KILN_LLVM_INCLUDE_DIR, KILN_LLVM_LIBRARY_DIR
#
# LLVM's package is located but never loaded. Loading cannot be undone if Clang's half turns out to
# be missing, and would clash with the targets of a parent project that uses another LLVM.

set(KILN_LLVM_VERSION "" CACHE STRING "The release of LLVM for the translator: 19 to 22, or empty for any")

# Sets `configs` and `versions` to those of each LLVMConfig.cmake that may be used.
function(kiln_list_llvm_packages releases)
  if(LLVM_DIR AND NOT KILN_LLVM_VERSION)
    set(places PATHS "${LLVM_DIR}" NO_DEFAULT_PATH)
  else()
    list(TRANSFORM releases PREPEND /usr/lib/llvm-)
    set(places HINTS ${LLVM_DIR} ${LLVM_ROOT} $ENV{LLVM_DIR} $ENV{LLVM_ROOT} PATHS ${releases})
  endif()
  if(NOT CMAKE_DISABLE_FIND_PACKAGE_LLVM)
    # No package has this version, so each is considered.
    find_package(KilnLLVM 0 EXACT QUIET CONFIG NAMES LLVM ${places})
    unset(KilnLLVM_DIR CACHE)
  endif()
  set(configs "${KilnLLVM_CONSIDERED_CONFIGS}" PARENT_SCOPE)
  set(versions "${KilnLLVM_CONSIDERED_VERSIONS}" PARENT_SCOPE)
endfunction()

function(kiln_find_llvm)
  set(KILN_LLVM_FOUND FALSE PARENT_SCOPE)
  set(releases 19 20 21 22)
  set(supported "19 to 22")
  set(wanted "${supported}")
  if(KILN_LLVM_VERSION IN_LIST releases)
    set(releases ${KILN_LLVM_VERSION})
    set(wanted ${KILN_LLVM_VERSION})
  elseif(KILN_LLVM_VERSION)
    set(KILN_LLVM_REASON
      "KILN_LLVM_VERSION is '${KILN_LLVM_VERSION}', but Kiln's translator builds with LLVM ${supported}." PARENT_SCOPE)
    return()
  endif()

  kiln_list_llvm_packages("${releases}")
  set(incomplete "")
  list(GET releases 0 advised)
  foreach(major IN LISTS releases)
    foreach(config version IN ZIP_LISTS configs versions)
      if(NOT version MATCHES "^${major}\\.")
        continue()
      endif()
      file(REAL_PATH "${config}" config)
      get_filename_component(lib "${config}/../../.." ABSOLUTE)
      get_filename_component(include "${lib}/../include" ABSOLUTE)
      set(missing "")
      foreach(file IN ITEMS "${include}/clang/Tooling/Tooling.h" "${lib}/clang/${major}/include/stddef.h"
                            "${lib}/libclang-cpp.so" "${lib}/libLLVM.so" "${lib}/libLLVMSupport.a")
        if(NOT missing AND NOT EXISTS "${file}")
          set(missing "${file}")
        endif()
      endforeach()
      if(NOT missing)
        set(KILN_LLVM_FOUND TRUE PARENT_SCOPE)
        set(KILN_LLVM_MAJOR ${major} PARENT_SCOPE)
        set(KILN_LLVM_INCLUDE_DIR "${include}" PARENT_SCOPE)
        set(KILN_LLVM_LIBRARY_DIR "${lib}" PARENT_SCOPE)
        return()
      elseif(NOT incomplete)
        set(incomplete "LLVM ${version} is there, but ${missing} is not")
        set(advised ${major})
      endif()
    endforeach()
  endforeach()

  list(REMOVE_DUPLICATES versions)
  list(JOIN versions ", " others)
  if(incomplete)
    set(obstacle "${incomplete}")
  elseif(LLVM_DIR AND NOT KILN_LLVM_VERSION AND others)
    set(obstacle "LLVM_DIR names LLVM ${others}; set KILN_LLVM_VERSION to look elsewhere")
  elseif(LLVM_DIR AND NOT KILN_LLVM_VERSION)
    set(obstacle "LLVM_DIR is '${LLVM_DIR}', which holds no LLVMConfig.cmake")
  elseif(others)
    set(obstacle "only LLVM ${others} was found")
  else()
    set(obstacle "no LLVM was found")
  endif()
  string(CONCAT reason
    "Kiln's translator needs the development files of Clang and LLVM ${wanted}: ${obstacle}. On Debian, install "
    "clang-${advised}, libclang-${advised}-dev, libclang-cpp${advised}-dev and llvm-${advised}-dev; "
    "from conda-forge, clangdev=${advised} and llvmdev=${advised}.")
  set(KILN_LLVM_REASON "${reason}" PARENT_SCOPE)
endfunction()

kiln_find_llvm()
