find_package(GTest CONFIG REQUIRED)
find_package(OpenCL REQUIRED)

function(kiln_runtime_test_program target)
  add_executable(${target} ${ARGN})
  kiln_own_target(${target})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE GTest::gmock_main)
  # Optimising the tests would take longer than it saves.
  target_compile_options(${target} PRIVATE -O0)
endfunction()

# The remaining arguments are environment variables.
function(kiln_runtime_test name target)
  add_test(NAME runtime.${name} COMMAND ${target})
  set(environment
    KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/driver_leaks.supp:print_suppressions=0
    # The leak checker can misread the size of a dlopen'ed driver's thread-local storage, and crash.
    ASAN_OPTIONS=intercept_tls_get_addr=0
    # Otherwise each of the many child processes sleeps for a second as it ends.
    TSAN_OPTIONS=atexit_sleep_ms=0
    ${ARGN})
  set_tests_properties(runtime.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS runtime TIMEOUT 600)
endfunction()

# The library's hidden parts.
kiln_runtime_test_program(runtime_unit_tests
  unit/blocking_reads_test.cpp
  unit/candidates_test.cpp
  unit/contest_test.cpp
  unit/cpu_count_test.cpp
  unit/device_race_test.cpp
  unit/disk_cache_test.cpp
  unit/facts_test.cpp
  unit/form_race_test.cpp
  unit/fuse_test.cpp
  unit/grid_test.cpp
  unit/interval_test.cpp
  unit/layout_test.cpp
  unit/meeting_test.cpp
  unit/offload_race_test.cpp
  unit/printf_records_test.cpp
  unit/text_test.cpp
  unit/thread_test.cpp)
target_link_libraries(runtime_unit_tests PRIVATE kiln_objects)
target_link_options(runtime_unit_tests PRIVATE LINKER:--wrap=pwrite)
kiln_compile_in_batches(runtime_unit_tests)
kiln_runtime_test(unit runtime_unit_tests)

add_library(runtime_buffer_model OBJECT support/buffer_model.cpp)
kiln_own_target(runtime_buffer_model)
target_include_directories(runtime_buffer_model PRIVATE .)
target_link_libraries(runtime_buffer_model PUBLIC kiln GTest::gmock)

# The public interface, on every device. PoCL shares host memory, so a second run makes it copy.
kiln_runtime_test_program(runtime_api_tests
  api/algorithm_test.cpp
  api/async_test.cpp
  api/binding_test.cpp
  api/buffer_test.cpp
  api/device_test.cpp
  api/explicit_test.cpp
  api/failure_test.cpp
  api/float_mode_test.cpp
  api/host_kernel_test.cpp
  api/native_handles_test.cpp
  api/program_test.cpp
  api/range_test.cpp
  api/transfer_test.cpp)
target_link_libraries(runtime_api_tests PRIVATE runtime_buffer_model OpenCL::OpenCL)
kiln_compile_in_batches(runtime_api_tests)
kiln_runtime_test(api runtime_api_tests)
kiln_runtime_test(api.copying runtime_api_tests KILN_ZERO_COPY=0 KILN_THREADS=5)

# What depends on the environment or on a driver that misbehaves, each test in a new process.
add_library(runtime_fake_driver SHARED process/fake_driver.cpp)
kiln_own_target(runtime_fake_driver)
target_include_directories(runtime_fake_driver PRIVATE .)
target_include_directories(runtime_fake_driver SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE_DIR})
target_compile_definitions(runtime_fake_driver PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(runtime_fake_driver PRIVATE ${CMAKE_DL_LIBS})

kiln_runtime_test_program(runtime_process_tests
  process/cache_test.cpp
  process/driver_failure_test.cpp
  process/environment_test.cpp
  process/fallback_test.cpp
  process/float_mode_test.cpp
  process/fork_test.cpp
  process/fresh_process.cpp
  process/resource_test.cpp)
target_link_libraries(runtime_process_tests PRIVATE runtime_buffer_model runtime_fake_driver)
kiln_compile_in_batches(runtime_process_tests)
kiln_runtime_test(process runtime_process_tests)

kiln_runtime_test_program(runtime_static_lifetime process/static_lifetime.cpp)
target_link_libraries(runtime_static_lifetime PRIVATE kiln)
kiln_runtime_test(lifetime.threads runtime_static_lifetime KILN_DEVICE=threads)
# Without caches, so that a launch after main has ended needs the driver's compiler.
kiln_runtime_test(lifetime.opencl runtime_static_lifetime
  KILN_DEVICE=opencl KILN_CACHE_SIZE=0 POCL_KERNEL_CACHE=0)

if(KILN_BUILD_TRANSLATOR)
  kiln_runtime_test_program(runtime_translated_tests translated/movement_test.cpp)
  kiln_add_kernels(runtime_translated_tests)
  kiln_runtime_test(translated runtime_translated_tests)
  kiln_runtime_test(translated.copying runtime_translated_tests KILN_ZERO_COPY=0)

  kiln_runtime_test_program(runtime_tuning_tests translated/tuning_test.cpp process/fresh_process.cpp)
  kiln_add_kernels(runtime_tuning_tests)
  kiln_runtime_test(tuning runtime_tuning_tests)

  kiln_runtime_test_program(runtime_default_device_tests
    translated/default_device_test.cpp process/fresh_process.cpp)
  kiln_add_kernels(runtime_default_device_tests)
  target_compile_definitions(runtime_default_device_tests PRIVATE KILN_SIMD=1)
  target_link_libraries(runtime_default_device_tests PRIVATE runtime_fake_driver)
  target_include_directories(runtime_default_device_tests SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE_DIR})
  kiln_runtime_test(translated.default_device runtime_default_device_tests)

  kiln_runtime_test_program(runtime_traits_tests translated/traits_test.cpp process/fresh_process.cpp)
  kiln_add_kernels(runtime_traits_tests)
  target_link_libraries(runtime_traits_tests PRIVATE runtime_fake_driver)
  target_include_directories(runtime_traits_tests SYSTEM PRIVATE ${KILN_OPENCL_INCLUDE_DIR})
  target_compile_definitions(runtime_traits_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
  kiln_runtime_test(translated.traits runtime_traits_tests)
endif()

add_subdirectory(headers)

add_test(NAME runtime.kiln-info COMMAND kiln-info)
set_tests_properties(runtime.kiln-info PROPERTIES
  LABELS runtime
  ENVIRONMENT KILN_OPENCL_LIBRARY=libAbsent.so
  PASS_REGULAR_EXPRESSION "0: thread pool.*No OpenCL device was found.*libAbsent.so")

if(TARGET kiln-self-test)
  add_test(NAME runtime.translated.self_test COMMAND kiln-info --check)
  set_tests_properties(runtime.translated.self_test PROPERTIES
    LABELS runtime
    ENVIRONMENT KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache
    PASS_REGULAR_EXPRESSION "platform.*failures +ok.*thread pool.*failures +ok.*: 0\n")
endif()
