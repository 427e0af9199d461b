# What `kiln-info --check` runs. It lies beside kiln-info, and needs the translator.
add_executable(kiln-self-test runtime/tools/self_test.cpp)
kiln_own_target(kiln-self-test)
kiln_add_kernels(kiln-self-test)
set_target_properties(kiln-self-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:kiln-info>)
# The host's code is mostly the expected answer, and builds several times faster this way.
target_compile_options(kiln-self-test PRIVATE -O0)
target_compile_definitions(kiln-self-test PRIVATE KILN_SIMD=1)
add_dependencies(kiln-info kiln-self-test)
