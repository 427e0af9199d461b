find_program(KILN_FILECHECK FileCheck REQUIRED
  HINTS ${KILN_LLVM_LIBRARY_DIR}/../bin ${KILN_LLVM_LIBRARY_DIR}/../libexec/llvm)
cmake_path(GET KILN_FILECHECK PARENT_PATH llvm_tools)

# Each file in a subfolder is a test, and holds its own commands.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */[a-z]*)
foreach(test IN LISTS tests)
  string(REGEX REPLACE "(.+)/(.+)\\.[a-z]+$" "passes.\\1.\\2" name ${test})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-test ${CMAKE_CURRENT_SOURCE_DIR}/${test})
  set_tests_properties(${name} PROPERTIES LABELS passes ENVIRONMENT_MODIFICATION
    "PATH=path_list_prepend:${llvm_tools};PATH=path_list_prepend:$<TARGET_FILE_DIR:kiln-opt>")
endforeach()
