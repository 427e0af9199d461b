add_subdirectory(runtime)

if(KILN_BUILD_TRANSLATOR)
  if(KILN_INSTALL)
    add_subdirectory(integration)
  endif()
endif()
