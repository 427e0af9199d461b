option(KILN_BATCH_SOURCES "Compile Kiln's sources in batches: faster from scratch, slower after a small edit" ON)

# Compiles the sources in each of the target's folders together, as most of the time goes into
# library headers and their templates. A folder includes its subfolders, and no two of its files
# may define the same private name.
function(kiln_compile_in_batches target)
  if(NOT KILN_BATCH_SOURCES)
    return()
  endif()
  set(largest_batch 20)
  get_target_property(sources ${target} SOURCES)
  get_target_property(root ${target} SOURCE_DIR)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${root})
    file(RELATIVE_PATH relative ${root} ${source})
    string(REGEX MATCH "^(src/)?[^/]+/" folder "${relative}")
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    math(EXPR batch "(${count_in_${folder}} + 0) / ${largest_batch}")
    math(EXPR count_in_${folder} "${count_in_${folder}} + 1")
    set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${folder}${batch})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # g++ takes each source of a batch for a header, whose classes must not hold private types.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()
