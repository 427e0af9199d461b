find_package(GTest REQUIRED)

foreach(name IN ITEMS binding calls data limits together)
  add_test(NAME translator.diagnostics.${name}
    COMMAND kiln-translate ${CMAKE_CURRENT_SOURCE_DIR}/diagnostics/${name}.cpp --
            -Xclang -verify -Xclang -verify-ignore-unexpected=note)
endforeach()
foreach(name IN ITEMS algorithms call_chain)
  add_test(NAME translator.diagnostics.${name}
    COMMAND kiln-translate ${CMAKE_CURRENT_SOURCE_DIR}/diagnostics/${name}.cpp -- -Xclang -verify)
endforeach()
add_test(NAME translator.diagnostics.disagreements
  COMMAND kiln-translate --compiler g++ ${CMAKE_CURRENT_SOURCE_DIR}/diagnostics/disagreements.cpp --
          -fopenmp -Xclang -verify -Xclang -verify-ignore-unexpected=note)

add_test(NAME translator.snapshot
  COMMAND ${CMAKE_COMMAND} -DTRANSLATE=$<TARGET_FILE:kiln-translate>
          -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/snapshots/kernels.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/snapshot.cmake)

add_test(NAME translator.reproducible
  COMMAND ${CMAKE_COMMAND} -DTRANSLATE=$<TARGET_FILE:kiln-translate>
          -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/long_blocks.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/reproducible.cmake)

add_executable(catalogue_test catalogue_test.cpp ${PROJECT_SOURCE_DIR}/translator/model/diagnostics.cpp)
kiln_own_target(catalogue_test)
target_include_directories(catalogue_test PRIVATE ${PROJECT_SOURCE_DIR}/translator)
target_compile_definitions(catalogue_test PRIVATE KILN_PROJECT_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(catalogue_test PRIVATE GTest::gmock GTest::gtest_main)
add_test(NAME translator.catalogue COMMAND catalogue_test)

add_executable(remedies_test remedies_test.cpp remedies_helper.cpp)
kiln_own_target(remedies_test)
kiln_add_kernels(remedies_test)
target_link_libraries(remedies_test PRIVATE GTest::gtest_main)
# Only the OpenCL C is under test.
target_compile_options(remedies_test PRIVATE -O0)
target_compile_definitions(remedies_test PRIVATE KILN_SIMD=0
  KILN_CLANG_FLAGS="-D__builtin_iceil=__builtin_ceil")
add_test(NAME translator.remedies COMMAND remedies_test)

add_test(NAME translator.csmith
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/csmith.py 1 3 --build ${PROJECT_BINARY_DIR})

foreach(compiler IN ITEMS g++ clang++-19)
  add_test(NAME translator.units.${compiler}
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/fuzz_units.py 1 4 --compiler ${compiler} --build ${PROJECT_BINARY_DIR})
endforeach()
