if(CMAKE_VERSION VERSION_LESS 3.25)
  set(Kiln_FOUND FALSE)
  set(Kiln_NOT_FOUND_MESSAGE "Kiln needs CMake 3.25 or later; this is ${CMAKE_VERSION}.")
  return()
endif()

# The prefix is worked out from this folder, which may have been reached through a link: /lib is one.
get_filename_component(_kiln_package "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_kiln_package}/KilnTargets.cmake")
include("${_kiln_package}/KilnAddKernels.cmake")
unset(_kiln_package)

set(Kiln_translator_FOUND FALSE)
if(TARGET Kiln::launch)
  set(Kiln_translator_FOUND TRUE)
endif()
foreach(_kiln_component IN LISTS Kiln_FIND_COMPONENTS)
  if(Kiln_FIND_REQUIRED_${_kiln_component} AND NOT Kiln_${_kiln_component}_FOUND)
    set(Kiln_FOUND FALSE)
    string(CONCAT Kiln_NOT_FOUND_MESSAGE "This Kiln has no component '${_kiln_component}'. The only one is "
      "'translator', which a Kiln that was built without LLVM lacks.")
  endif()
endforeach()
