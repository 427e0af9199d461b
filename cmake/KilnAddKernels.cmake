# RULE_LAUNCH_COMPILE would put ccache before kiln-launch, where it misses what translation depends on.
function(_kiln_move_ccache_to_launchers target)
  get_property(rule TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE)
  if(NOT rule MATCHES "(^|[ /\"])ccache\"?$")
    return()
  endif()
  separate_arguments(words UNIX_COMMAND "${rule}")
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE "")
  foreach(language IN ITEMS C CXX CUDA)
    set_property(TARGET ${target} APPEND PROPERTY ${language}_COMPILER_LAUNCHER env ${words})
  endforeach()
endfunction()

function(_kiln_put_launcher_first target)
  _kiln_move_ccache_to_launchers(${target})
  foreach(language IN LISTS ARGN)
    get_property(launcher TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
    list(REMOVE_ITEM launcher "$<TARGET_FILE:Kiln::launch>")
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER "$<TARGET_FILE:Kiln::launch>" ${launcher})
  endforeach()
endfunction()

# kiln_add_kernels(<target>... [MANAGED | OFFLOAD])
#
# Translates the kernels in each target's C++ sources as they are compiled, and links Kiln::kiln.
# A compiler launcher of the target's own, such as ccache, stays in the chain.
# MANAGED links Kiln::managed too; a library passes it on to the executable.
# OFFLOAD does that, and makes kernels of OpenMP loops and standard parallel algorithms.
function(kiln_add_kernels)
  set(targets ${ARGV})
  foreach(option IN ITEMS MANAGED OFFLOAD)
    set(wants_${option} FALSE)
    if(option IN_LIST targets AND NOT TARGET ${option})
      set(wants_${option} TRUE)
      list(REMOVE_ITEM targets ${option})
    endif()
  endforeach()
  if("${targets}" STREQUAL "")
    message(FATAL_ERROR "kiln_add_kernels needs the name of a target.")
  endif()
  foreach(target IN LISTS targets)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "kiln_add_kernels: '${target}' is not a target. "
                          "Call it after add_executable or add_library.")
    endif()
    get_target_property(aliased ${target} ALIASED_TARGET)
    if(aliased)
      set(target ${aliased})
    endif()
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
      message(FATAL_ERROR "kiln_add_kernels: '${target}' compiles no sources. "
                          "Call it on each target that includes the kernels.")
    endif()

    # Properties, because target_link_libraries would tie the target to one of its two signatures.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Kiln::kiln)
    if(type MATCHES "^(STATIC|SHARED|OBJECT)_LIBRARY$")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Kiln::kiln)
    endif()
    if(wants_MANAGED OR wants_OFFLOAD)
      set_property(TARGET ${target} APPEND PROPERTY COMPILE_DEFINITIONS KILN_DETAIL_MANAGED)
      if(type STREQUAL "EXECUTABLE")
        set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Kiln::managed)
      elseif(NOT type STREQUAL "MODULE_LIBRARY")
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Kiln::managed)
      endif()
    endif()

    if(NOT TARGET Kiln::launch)
      message(WARNING "Kiln was built without its translator, so the kernels of '${target}' "
                      "will run on the thread pool only.")
      continue()
    endif()
    if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
      message(FATAL_ERROR "kiln_add_kernels needs a Ninja or Makefile generator; "
                          "'${CMAKE_GENERATOR}' does not run compiler launchers.")
    endif()
    set(languages CXX)
    if(wants_OFFLOAD)
      set_property(TARGET ${target} APPEND PROPERTY COMPILE_DEFINITIONS KILN_DETAIL_OFFLOAD)
      list(APPEND languages C) # For the remarks.
    endif()
    _kiln_put_launcher_first(${target} ${languages})
    # Again at the very end, in case the project sets the target's launcher after this call.
    cmake_language(EVAL CODE
      "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==] CALL _kiln_put_launcher_first ${target} ${languages})")
    # Make does not rebuild for a new launcher, but does for a new definition.
    set_property(TARGET ${target} APPEND PROPERTY COMPILE_DEFINITIONS KILN_DETAIL_LAUNCHED)
    # The translator looks there for the target's other sources, and their flags.
    set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)
    add_dependencies(${target} Kiln::launch)
  endforeach()
endfunction()
