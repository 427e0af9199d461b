find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
add_test(NAME integration.install COMMAND ${CMAKE_COMMAND}
  "-DBUILD_DIR=${PROJECT_BINARY_DIR}" "-DPREFIX=${prefix}" -P "${CMAKE_CURRENT_SOURCE_DIR}/install.cmake")
set_tests_properties(integration.install PROPERTIES LABELS integration FIXTURES_SETUP installed_kiln)

# Runs <name>_test.py against the installed Kiln, with the first host compiler given. The long run
# takes the others too.
function(kiln_integration_test name)
  if(NOT KILN_LONG_TESTS)
    set(ARGN ${ARGV1})
  endif()
  foreach(compiler IN LISTS ARGN)
    set(environment
      "CXX=${compiler}"
      "KILN_TEST_BUILD=${PROJECT_BINARY_DIR}"
      "KILN_TEST_PREFIX=${prefix}"
      "KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
    if(KILN_LONG_TESTS)
      list(APPEND environment KILN_TEST_LONG=1)
    endif()
    add_test(NAME integration.${name}.${compiler}
      COMMAND Python3::Interpreter -B -m unittest --verbose ${name}_test
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(integration.${name}.${compiler} PROPERTIES
      ENVIRONMENT "${environment}" FIXTURES_REQUIRED installed_kiln LABELS integration TIMEOUT 900)
  endforeach()
endfunction()

kiln_integration_test(package g++ clang++-19)
kiln_integration_test(launcher g++ clang++-19)
kiln_integration_test(detection g++ clang++-19)
kiln_integration_test(chain g++)
kiln_integration_test(rebuild g++)
kiln_integration_test(flags g++)
kiln_integration_test(layouts g++)
kiln_integration_test(reading g++)
kiln_integration_test(names g++ clang++-19)
kiln_integration_test(sharing g++)
kiln_integration_test(other_sources g++ clang++-19)
kiln_integration_test(process g++)
kiln_integration_test(preprocessing g++)
kiln_integration_test(sources g++ clang++-19)
kiln_integration_test(projects clang++-19 g++)
kiln_integration_test(deployment g++)
kiln_integration_test(translate g++)
kiln_integration_test(managed g++ clang++-19)
kiln_integration_test(offload g++ clang++-19)

# The ways to get Kiln. Those that build it again take this build's objects, so they need its commands.
set_property(TARGET kiln_objects kiln-managed kiln-info kiln_command kiln_ir kiln_translator kiln-launch kiln-translate
  PROPERTY EXPORT_COMPILE_COMMANDS ON)
# Not a version manager's wrapper, which would take longer than the copying.
execute_process(COMMAND "${Python3_EXECUTABLE}" -c "import sys; print(sys.executable, end='')"
  OUTPUT_VARIABLE interpreter)
configure_file(reuse/settings.cmake.in reuse.cmake @ONLY)
kiln_integration_test(moved_prefix g++)
if(PROJECT_IS_TOP_LEVEL AND KILN_LONG_TESTS)
  kiln_integration_test(debian_package g++)
  kiln_integration_test(runtime_alone g++)
  kiln_integration_test(subproject g++)
endif()
