# Inside another project, Kiln is built much as it would be alone. The parent's settings were chosen
# for its own code: they could break this build, or leave every launch and translation unoptimised.
# The changes made here reach only Kiln's own folders.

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

# The runtime joins the parent's program, so it keeps all that is not named here: the standard
# library and its modes, sanitizers, hardening and the choice of processor.
function(kiln_drop_parents_preferences)
  # -Wa, -Wl, and -Wp, pass options on; every other -W is a warning.
  set(unwanted -W[^alp] -W[alp][^,] -pedantic -O -std= -fno-rtti -fno-exceptions -fno-threadsafe-statics
    -ffast-math -ffinite-math-only -funsafe-math-optimizations)
  kiln_flags_of_build_types(typed CMAKE_CXX_FLAGS)
  foreach(variable IN LISTS typed)
    kiln_remove_flags(${variable} ${unwanted} -g -DNDEBUG)
  endforeach()
  kiln_remove_flags(CMAKE_CXX_FLAGS ${unwanted})
  string(APPEND CMAKE_CXX_FLAGS " -O3 -DNDEBUG")

  get_directory_property(options COMPILE_OPTIONS)
  kiln_remove_flags(options ${unwanted})
  get_directory_property(libraries LINK_LIBRARIES)
  list(FILTER libraries INCLUDE REGEX "^-")
  set_directory_properties(PROPERTIES
    COMPILE_OPTIONS "${options}" LINK_LIBRARIES "${libraries}" INCLUDE_DIRECTORIES "")
  # What add_definitions was given cannot be read, only taken out by name.
  remove_definitions(-Werror -pedantic-errors -fno-rtti -fno-exceptions -ffast-math -Ofast)
  return(PROPAGATE CMAKE_CXX_FLAGS ${typed})
endfunction()

# The translator is a tool of the build that shares objects with LLVM's libraries, so it takes
# no instrumentation, other standard library or hidden visibility.
function(kiln_add_translator_as_tool)
  foreach(base IN ITEMS CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS)
    kiln_flags_of_build_types(typed ${base})
    foreach(variable IN LISTS typed ITEMS ${base})
      kiln_remove_flags(${variable} -fsanitize --coverage -fprofile- -ftest-coverage -pg -stdlib= -static
        -D_GLIBCXX_ -fvisibility)
    endforeach()
  endforeach()
  set(properties COMPILE_DEFINITIONS COMPILE_OPTIONS LINK_LIBRARIES LINK_OPTIONS)
  foreach(property IN LISTS properties)
    get_directory_property(saved_${property} ${property})
    set_property(DIRECTORY PROPERTY ${property} "")
  endforeach()
  # In a Debug build too, as every translation waits for it.
  add_compile_options(-O1)
  add_subdirectory(translator)
  foreach(property IN LISTS properties)
    set_property(DIRECTORY PROPERTY ${property} "${saved_${property}}")
  endforeach()
endfunction()

kiln_drop_parents_preferences()

set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_DEBUG_POSTFIX "")
foreach(switch IN ITEMS AUTOMOC AUTORCC AUTOUIC COMPILE_WARNING_AS_ERROR UNITY_BUILD VISIBILITY_INLINES_HIDDEN)
  set(CMAKE_${switch} OFF)
endforeach()
foreach(checker IN ITEMS CLANG_TIDY CPPCHECK CPPLINT INCLUDE_WHAT_YOU_USE)
  set(CMAKE_CXX_${checker} "")
endforeach()

if(NOT KILN_INSTALL)
  # GNUInstallDirs would put its answers in the cache, and so move what the parent installs.
  set(CMAKE_INSTALL_INCLUDEDIR include)
  set(CMAKE_INSTALL_FULL_BINDIR /bin)
  set(CMAKE_INSTALL_FULL_INCLUDEDIR /include)
endif()
