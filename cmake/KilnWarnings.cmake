option(KILN_WERROR "Treat warnings in Kiln's own code as errors" OFF)

# The language level and warnings of Kiln's own targets.
function(kiln_own_target target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${KILN_WERROR}>:-Werror>)
  # Clang blames the caller of std::stable_sort for a deprecated function inside libstdc++ 12.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-error=deprecated-declarations>)
endfunction()
