# Installs BUILD_DIR and then moves it to PREFIX, so that every test also shows that it relocates.
file(REMOVE_RECURSE "${PREFIX}" "${PREFIX}-before-moving")
execute_process(COMMAND ${CMAKE_COMMAND} --install "${BUILD_DIR}" --prefix "${PREFIX}-before-moving"
  COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${PREFIX}-before-moving" "${PREFIX}")
