# The public headers under users' flags, against the library as it was built.
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
  -Wnon-virtual-dtor -Wsuggest-override -Woverloaded-virtual -Wcast-qual -Wcast-align
  -Wdouble-promotion -Wundef -Wzero-as-null-pointer-constant -Wextra-semi)
set(includes -I${PROJECT_SOURCE_DIR}/runtime/include -idirafter ${KILN_OPENCL_INCLUDE_DIR})

add_executable(runtime_user_flags user_flags.cpp)
kiln_own_target(runtime_user_flags)
set_target_properties(runtime_user_flags PROPERTIES CXX_STANDARD 23 CXX_VISIBILITY_PRESET hidden)
target_compile_options(runtime_user_flags PRIVATE -O0 ${warnings})
target_compile_definitions(runtime_user_flags PRIVATE _GLIBCXX_DEBUG _GLIBCXX_ASSERTIONS)
target_include_directories(runtime_user_flags SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE_DIR})
target_link_libraries(runtime_user_flags PRIVATE kiln)
kiln_runtime_test(headers runtime_user_flags)

find_program(KILN_CLANG NAMES clang++-19 clang++-22 clang++)
if(KILN_CLANG)
  add_test(NAME runtime.headers.clang
    COMMAND ${KILN_CLANG} -std=c++2b -fsyntax-only ${warnings} -Werror ${includes}
            ${CMAKE_CURRENT_SOURCE_DIR}/user_flags.cpp)
  set_tests_properties(runtime.headers.clang PROPERTIES LABELS runtime)
endif()

add_test(NAME runtime.headers.old_strings
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -D_GLIBCXX_USE_CXX11_ABI=0 ${includes}
          ${CMAKE_CURRENT_SOURCE_DIR}/old_strings.cpp $<TARGET_FILE:kiln> -o old_strings)
set_tests_properties(runtime.headers.old_strings PROPERTIES LABELS runtime
  PASS_REGULAR_EXPRESSION "getProfile.abi:needs_libkiln_built_with_GLIBCXX_USE_CXX11_ABI_0")
