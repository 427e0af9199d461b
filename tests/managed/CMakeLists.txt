find_package(GTest CONFIG REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

function(add_managed_program name)
  add_executable(${name} ${ARGN})
  kiln_own_target(${name})
  kiln_add_kernels(${name} MANAGED)
  target_include_directories(${name} PRIVATE ../runtime)
  target_link_libraries(${name} PRIVATE GTest::gmock_main)
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE KILN_SIMD=1)
endfunction()

function(add_managed_test name)
  add_watched_test(managed.${name} "heap is not managed" ${ARGN})
  set_tests_properties(managed.${name} PROPERTIES TIMEOUT 600)
endfunction()

add_managed_program(managed allocator_test.cpp open_arrays_test.cpp residency_test.cpp)
target_link_libraries(managed PRIVATE Eigen3::Eigen)
set(copying KILN_DEVICE=opencl KILN_ZERO_COPY=0)
add_managed_test(Copying ${copying} $<TARGET_FILE:managed>)
add_managed_test(Oclgrind ${copying} KILN_FUSE=always ${KILN_OCLGRIND} --data-races
  $<TARGET_FILE:managed> --gtest_filter=-Allocator.*:*.Threads*:*.ALongRead*)
add_managed_test(InPlace KILN_DEVICE=opencl $<TARGET_FILE:managed> --gtest_filter=OpenArrays.*)
add_managed_test(Lanes KILN_DEVICE=threads $<TARGET_FILE:managed> --gtest_filter=-Residency.*)

add_managed_program(managed_process device_test.cpp input_output_test.cpp model_test.cpp signals_test.cpp
  threads_test.cpp ../runtime/process/fresh_process.cpp)
target_link_libraries(managed_process PRIVATE runtime_fake_driver)
add_managed_test(process $<TARGET_FILE:managed_process>)

# The conformance suite's objects, with the heap linked in.
add_executable(conformance_managed $<TARGET_OBJECTS:conformance>)
set_target_properties(conformance_managed PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(conformance_managed PRIVATE Kiln::managed $<TARGET_PROPERTY:conformance,LINK_LIBRARIES>)
add_dependencies(conformance_managed conformance)
if(KILN_LONG_TESTS)
  set(suites *)
else()
  set(suites Data.*:Pointers.*:ArrayLibraries.*:Algorithms.*:Addresses.*)
endif()
add_managed_test(conformance ${copying} $<TARGET_FILE:conformance_managed> --gtest_filter=${suites})
