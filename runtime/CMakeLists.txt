set(KILN_SANITIZE "" CACHE STRING
  "Sanitizers for the runtime and all that links to it, such as address,undefined or thread")

# The translator compiles these too, with flags of its own.
foreach(folder IN ITEMS ir merge)
  string(TOUPPER ${folder} name)
  file(GLOB_RECURSE KILN_${name}_SOURCES CONFIGURE_DEPENDS src/${folder}/*.cpp)
  set(KILN_${name}_SOURCES ${KILN_${name}_SOURCES} PARENT_SCOPE)
endforeach()

# The code is an object library so that tests can reach what the shared library hides. Each folder
# includes only from those before it.
add_library(kiln_objects OBJECT
  src/support/code_names.cpp
  src/support/float_environment.cpp
  src/support/interval_list.cpp
  src/support/interval_set.cpp
  src/support/managed_heap.cpp
  src/support/process.cpp
  src/support/recycler.cpp
  src/support/safe_read.cpp
  src/support/settings.cpp
  src/support/statistics.cpp
  src/support/text.cpp
  src/support/trace.cpp
  ${KILN_IR_SOURCES}
  src/plan/coverage.cpp
  src/plan/footprint.cpp
  src/plan/grouping.cpp
  src/plan/job.cpp
  src/plan/layout.cpp
  src/plan/lookup.cpp
  src/plan/overlap.cpp
  src/plan/packing.cpp
  src/plan/patches.cpp
  src/plan/patterns.cpp
  src/plan/piece.cpp
  src/plan/results.cpp
  src/plan/sharing_kernel.cpp
  src/plan/windows.cpp
  ${KILN_MERGE_SOURCES}
  src/fuse/access_forms.cpp
  src/fuse/fuse.cpp
  src/fuse/fusion_plan.cpp
  src/fuse/independence.cpp
  src/cpu/accumulator_copy.cpp
  src/cpu/cache_size.cpp
  src/cpu/cpu_count.cpp
  src/cpu/fiber.cpp
  src/cpu/form_race.cpp
  src/cpu/host_devices.cpp
  src/cpu/host_layout.cpp
  src/cpu/item_runner.cpp
  src/cpu/lane_launch.cpp
  src/cpu/local_arena.cpp
  src/cpu/overlap.cpp
  src/cpu/simd_arguments.cpp
  src/cpu/simd_choice.cpp
  src/cpu/simd_run.cpp
  src/cpu/simd_walk.cpp
  src/cpu/thread_pool.cpp
  src/cpu/work_shares.cpp
  src/opencl/api.cpp
  src/opencl/backlog.cpp
  src/opencl/blocking_reads.cpp
  src/opencl/cl_device.cpp
  src/opencl/constant_space.cpp
  src/opencl/context.cpp
  src/opencl/disk_cache.cpp
  src/opencl/grid.cpp
  src/opencl/joint_source.cpp
  src/opencl/kernel_arguments.cpp
  src/opencl/late_report.cpp
  src/opencl/memory_pool.cpp
  src/opencl/printf_records.cpp
  src/opencl/program.cpp
  src/opencl/report_buffer.cpp
  src/opencl/small_copies.cpp
  src/opencl/staging_ring.cpp
  src/opencl/time_slicer.cpp
  src/opencl/traits.cpp
  src/opencl/transfers.cpp
  src/memory/buffer_storage.cpp
  src/memory/host_block.cpp
  src/memory/residency.cpp
  src/memory/resident.cpp
  src/tune/background.cpp
  src/tune/candidates.cpp
  src/tune/contest.cpp
  src/tune/cost_model.cpp
  src/tune/device_race.cpp
  src/tune/merge_setting.cpp
  src/tune/merged_builds.cpp
  src/tune/search.cpp
  src/tune/shapes.cpp
  src/tune/tuner.cpp
  src/queue/batching.cpp
  src/queue/device_fusion.cpp
  src/queue/dispatch.cpp
  src/queue/fuse_setting.cpp
  src/queue/fused_program.cpp
  src/queue/fusible_kernel.cpp
  src/queue/fusion_run.cpp
  src/queue/history.cpp
  src/queue/operand.cpp
  src/queue/pool_fusion.cpp
  src/queue/sender.cpp
  src/queue/sequence.cpp
  src/queue/stream.cpp
  src/heap/fault_service.cpp
  src/heap/heap_loan.cpp
  src/heap/heap_pager.cpp
  src/heap/mirror.cpp
  src/heap/pages.cpp
  src/heap/read_ahead.cpp
  src/launch/async_queue.cpp
  src/launch/device_choice.cpp
  src/launch/device_run.cpp
  src/launch/host_data.cpp
  src/launch/kernel_state.cpp
  src/launch/launch.cpp
  src/launch/openmp_guests.cpp
  src/launch/placements.cpp
  src/launch/preparation.cpp
  src/launch/scheduler.cpp
  src/launch/snapshot.cpp
  src/launch/stand_in.cpp
  src/launch/warnings.cpp
  src/offload/independent_items.cpp
  src/offload/loop_race.cpp
  src/offload/program_race.cpp
  src/offload/versions.cpp
  src/native/native_launch.cpp
  src/native/native_program.cpp
  src/native/parameters.cpp
  src/api/algorithm.cpp
  src/api/batch.cpp
  src/api/buffer.cpp
  src/api/device.cpp
  src/api/event.cpp
  src/api/fetch.cpp
  src/api/kernel.cpp
  src/api/opencl.cpp
  src/api/program.cpp
  src/api/range.cpp
)
kiln_own_target(kiln_objects)
kiln_compile_in_batches(kiln_objects)
set_target_properties(kiln_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(kiln_objects PUBLIC include src)
target_include_directories(kiln_objects SYSTEM PUBLIC ${KILN_OPENCL_INCLUDE_DIR})
target_compile_definitions(kiln_objects PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(kiln_objects PUBLIC Boost::context Threads::Threads ${CMAKE_DL_LIBS})

add_library(kiln SHARED)
add_library(Kiln::kiln ALIAS kiln)
# A program whose descriptors this library cannot read must not load it.
set(descriptor_header include/kiln/detail/descriptor.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptor_header})
file(STRINGS ${descriptor_header} descriptor_version REGEX " descriptorVersion = ")
string(REGEX REPLACE ".* = ([0-9]+).*" "\\1" descriptor_version "${descriptor_version}")
set_target_properties(kiln PROPERTIES
  VERSION ${descriptor_version}.${PROJECT_VERSION}
  SOVERSION ${descriptor_version})
if(NOT PROJECT_IS_TOP_LEVEL)
  # As with an installed Kiln, the parent's warnings stop at its headers.
  set_property(TARGET kiln PROPERTY SYSTEM ON)
endif()
target_compile_features(kiln PUBLIC cxx_std_20)
target_include_directories(kiln PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(kiln PRIVATE $<BUILD_INTERFACE:kiln_objects>)
# The library's threads outlive any dlclose, so its code must too.
target_link_options(kiln PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)

if(KILN_SANITIZE)
  foreach(target kiln_objects kiln)
    target_compile_options(${target} PUBLIC
      -fsanitize=${KILN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${KILN_SANITIZE})
  endforeach()
endif()

add_subdirectory(managed)

add_executable(kiln-info tools/kiln_info.cpp)
kiln_own_target(kiln-info)
target_compile_definitions(kiln-info PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kiln-info PRIVATE kiln)
