# Runs a command after settings such as KILN_DEVICE=opencl, with a program cache of the folder's own.
# Oclgrind only prints what it finds, and `warning` matches what Kiln says of a fault that it survives.
function(add_watched_test name warning)
  add_test(NAME ${name}
    COMMAND ${CMAKE_COMMAND} -E env KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache ${ARGN})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION
    "Running 0 tests|Invalid (read|write)|data race|divergence|OCLGRIND FATAL|Unaligned|${warning}")
endfunction()

add_subdirectory(runtime)

if(KILN_BUILD_TRANSLATOR)
  add_subdirectory(conformance)
  add_subdirectory(algorithms)
  add_subdirectory(docs)
  add_subdirectory(merging)
  add_subdirectory(bounds)
  add_subdirectory(batch)
  add_subdirectory(managed)
  add_subdirectory(passes)
  add_subdirectory(translator)
  if(KILN_INSTALL)
    add_subdirectory(integration)
  endif()
endif()
