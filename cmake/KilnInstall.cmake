# Installed files name each other by relative paths only, so a prefix can be moved.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH lib_to_bin "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_BINDIR}")
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Kiln")

# For a shared Boost.Context outside the system's folders.
set_target_properties(kiln PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kiln kiln-managed EXPORT KilnTargets)
install(DIRECTORY runtime/include/kiln TYPE INCLUDE)

foreach(tool IN ITEMS kiln-info kiln-self-test)
  if(TARGET ${tool})
    set_property(TARGET ${tool} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
    install(TARGETS ${tool})
  endif()
endforeach()

if(KILN_BUILD_TRANSLATOR)
  set_target_properties(kiln-launch PROPERTIES EXPORT_NAME launch)
  set_target_properties(kiln-translate PROPERTIES EXPORT_NAME translate)
  install(TARGETS kiln-launch kiln-translate EXPORT KilnTargets)
endif()

install(EXPORT KilnTargets NAMESPACE Kiln:: DESTINATION "${package_dir}")
write_basic_package_version_file(packaging/KilnConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  cmake/KilnAddKernels.cmake
  cmake/KilnConfig.cmake
  "${PROJECT_BINARY_DIR}/packaging/KilnConfigVersion.cmake"
  DESTINATION "${package_dir}")

set(sanitizers "")
if(KILN_SANITIZE)
  set(sanitizers " -fsanitize=${KILN_SANITIZE}")
endif()
foreach(package IN ITEMS kiln kiln-managed kiln-offload)
  configure_file(cmake/${package}.pc.in packaging/${package}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/packaging/${package}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()
