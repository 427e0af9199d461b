# Editing the flags that CMake or a parent project has set.

# Takes the flags that start with one of the patterns, which have no groups, out of a string, a list
# or a generator expression.
function(kiln_remove_flags variable)
  list(JOIN ARGN "|" pattern)
  set(text " ${${variable}} ")
  set(gap " ;>")
  if(text MATCHES "\\$<IF:")
    string(APPEND gap ",")
  endif()
  set(before "")
  # Two flags in a row share a separator, so one pass takes out only the first.
  while(NOT text STREQUAL before)
    set(before "${text}")
    string(REGEX REPLACE "([${gap}:])(${pattern})[^${gap}$]*([${gap}])" "\\1\\3" text "${text}")
  endwhile()
  string(STRIP "${text}" text)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Sets `result` to the names of the variables that hold the flags `base` for each build type.
function(kiln_flags_of_build_types result base)
  string(TOUPPER "${CMAKE_BUILD_TYPE};${CMAKE_CONFIGURATION_TYPES}" types)
  list(REMOVE_ITEM types "")
  list(TRANSFORM types PREPEND ${base}_)
  set(${result} ${types} PARENT_SCOPE)
endfunction()

# Takes such flags out of those with which this folder's programs are compiled and linked.
function(kiln_remove_program_flags)
  foreach(base IN ITEMS CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS)
    kiln_flags_of_build_types(typed ${base})
    foreach(variable IN LISTS typed ITEMS ${base})
      kiln_remove_flags(${variable} ${ARGN})
      set(${variable} "${${variable}}" PARENT_SCOPE)
    endforeach()
  endforeach()
endfunction()
