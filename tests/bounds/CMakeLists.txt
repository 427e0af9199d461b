find_package(GTest REQUIRED)

function(add_bounds_program name)
  add_executable(${name} ${ARGN})
  kiln_own_target(${name})
  kiln_add_kernels(${name})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O0)
endfunction()

# Oclgrind only prints what it finds.
function(add_bounds_test name)
  add_test(NAME bounds.${name} COMMAND ${CMAKE_COMMAND} -E env ${ARGN})
  set_tests_properties(bounds.${name} PROPERTIES FAIL_REGULAR_EXPRESSION
    "Running 0 tests|Invalid (read|write)|data race|OCLGRIND FATAL|Unaligned|cannot be merged as")
endfunction()

add_bounds_program(bounds fenced_test.cpp movement_test.cpp)
target_compile_definitions(bounds PRIVATE KILN_SIMD=1)

set(fenced $<TARGET_FILE:bounds> --gtest_filter=Fenced.*)
add_bounds_test(Copied KILN_DEVICE=opencl KILN_ZERO_COPY=0 $<TARGET_FILE:bounds>)
add_bounds_test(InPlace KILN_DEVICE=opencl ${fenced})
foreach(set IN ITEMS baseline avx2 avx512)
  add_bounds_test(Lanes.${set} KILN_DEVICE=threads KILN_SIMD=${set} ${fenced})
  set_tests_properties(bounds.Lanes.${set} PROPERTIES SKIP_REGULAR_EXPRESSION "ignoring KILN_SIMD")
endforeach()
add_bounds_test(Oclgrind KILN_DEVICE=opencl KILN_ZERO_COPY=0 ${KILN_OCLGRIND} --data-races ${fenced})
add_bounds_test(Merged KILN_DEVICE=opencl KILN_ZERO_COPY=0 KILN_MERGE=4x2,unroll=2,bold
  ${KILN_OCLGRIND} --data-races ${fenced})

if(KILN_LONG_TESTS AND NOT KILN_SANITIZE)
  add_bounds_program(bounds_sanitized fenced_test.cpp)
  target_compile_options(bounds_sanitized PRIVATE -fsanitize=thread)
  target_link_options(bounds_sanitized PRIVATE -fsanitize=thread)
  add_bounds_test(ThreadSanitizer KILN_DEVICE=opencl KILN_ZERO_COPY=0 $<TARGET_FILE:bounds_sanitized>)
endif()
