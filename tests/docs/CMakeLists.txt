find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_program(KILN_CLANG NAMES clang++-19 clang++-22 clang++ REQUIRED)

# The examples are built by their tests, so that editing a page rebuilds nothing.
function(kiln_docs_test name)
  add_test(NAME docs.${name} COMMAND Python3::Interpreter -B -m unittest ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST docs.${name} PROPERTY ENVIRONMENT
    "CXX=${CMAKE_CXX_COMPILER}"
    "KILN_TEST_CLANG=${KILN_CLANG}"
    "KILN_TEST_LAUNCH=$<TARGET_FILE:kiln-launch>"
    "KILN_TEST_TRANSLATE=$<TARGET_FILE:kiln-translate>"
    "KILN_TEST_LIBRARY=$<TARGET_FILE:kiln>"
    "KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
  set_tests_properties(docs.${name} PROPERTIES LABELS docs TIMEOUT 600)
endfunction()

kiln_docs_test(accepted examples_test.Accepted)
kiln_docs_test(refused examples_test.Refused)
kiln_docs_test(pages links_test markup_test reference_test)
