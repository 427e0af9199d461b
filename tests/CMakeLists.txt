add_subdirectory(runtime)

if(KILN_BUILD_TRANSLATOR)
  add_subdirectory(conformance)
  add_subdirectory(translator)
  if(KILN_INSTALL)
    add_subdirectory(integration)
  endif()
endif()
