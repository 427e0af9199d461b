# Runs at the end of Kiln's project() call, so a parent's own sources are compiled as usual.
set(CMAKE_CXX_COMPILER_LAUNCHER ${REUSE_COMMAND} "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
