# Inside another project, Kiln is built much as it would be alone. The parent's settings were chosen
# for its own code: they could break this build, or leave every launch and translation unoptimised.
# The changes made here reach only Kiln's own folders.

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
# no instrumentation, mode of the standard library or hidden visibility.
function(kiln_add_translator_as_tool)
  kiln_remove_program_flags(-fsanitize --coverage -fprofile- -ftest-coverage -pg -static -D_GLIBCXX_ -fvisibility)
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
