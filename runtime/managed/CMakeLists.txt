# A static library, because only the executable's own definitions come before a preloaded library's.
add_library(kiln-managed STATIC
  allocation.cpp
  clocks.cpp
  faults.cpp
  heap.cpp
  input_output.cpp
  kept_blocks.cpp
  large_blocks.cpp
  masks.cpp
  operators.cpp
  signals.cpp
  small_arguments.cpp
  small_blocks.cpp)
add_library(Kiln::managed ALIAS kiln-managed)
kiln_own_target(kiln-managed)
# One object, so that asking for one symbol brings in all.
set_target_properties(kiln-managed PROPERTIES
  EXPORT_NAME managed
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  POSITION_INDEPENDENT_CODE ON
  INTERPROCEDURAL_OPTIMIZATION OFF
  CXX_VISIBILITY_PRESET hidden)
target_include_directories(kiln-managed PRIVATE ../src)
# It runs before a sanitizer has started, and on every allocation whatever the build type.
target_compile_options(kiln-managed PRIVATE -O2 -fno-lto -fno-sanitize=all -fno-plt -U_FORTIFY_SOURCE)
target_compile_definitions(kiln-managed INTERFACE KILN_DETAIL_MANAGED)
target_link_options(kiln-managed INTERFACE
  LINKER:--undefined=kilnManagedHeap,--export-dynamic-symbol=kilnManagedHeap)
target_link_libraries(kiln-managed INTERFACE kiln ${CMAKE_DL_LIBS})
