# suite_benchmarks has the peers that are quick to build. suite_all_peers, which only
# scripts/run-suite builds, has CUB and every build of the CPU loops too.

# Apart from the cases, so that only the unit with kernels is translated.
add_library(suite_support OBJECT answer.cpp host_runner.cpp kiln_runner.cpp measure.cpp
  openmp_runner.cpp problems.cpp settings.cpp trial.cpp)
kiln_own_target(suite_support)
target_link_libraries(suite_support PUBLIC benchmark_common OpenMP::OpenMP_CXX)
# No loop that is timed is here, and it builds in half the time.
target_compile_options(suite_support PRIVATE -O1)

add_library(suite_cases OBJECT cases.cpp)
target_compile_options(suite_cases PRIVATE -O2)
kiln_add_kernels(suite_cases)
kiln_own_target(suite_cases)
target_link_libraries(suite_cases PRIVATE suite_support)

add_executable(suite_pointers EXCLUDE_FROM_ALL answer.cpp pointer_cases.cpp problems.cpp)
target_compile_options(suite_pointers PRIVATE -O2)
kiln_add_kernels(suite_pointers)
kiln_own_target(suite_pointers)
target_link_libraries(suite_pointers PRIVATE benchmark_common OpenMP::OpenMP_CXX)

set(KILN_PEER_ARCH native CACHE STRING "The processor that the OpenMP peers are built for")
set(peer_options -O3 -march=${KILN_PEER_ARCH} -fno-math-errno -fno-trapping-math -ffp-contract=fast)

add_library(suite_reduction OBJECT reduction_runner.cpp)
add_library(suite_loops OBJECT cpu_loops.cpp)
foreach(target suite_reduction suite_loops)
  kiln_own_target(${target})
  target_link_libraries(${target} PRIVATE benchmark_common OpenMP::OpenMP_CXX)
  target_compile_options(${target} PRIVATE ${peer_options} $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
endforeach()

add_executable(suite_benchmarks)
add_executable(suite_all_peers EXCLUDE_FROM_ALL)
foreach(target suite_benchmarks suite_all_peers)
  target_link_libraries(${target} PRIVATE benchmark_common suite_cases suite_support suite_reduction)
endforeach()
target_link_libraries(suite_benchmarks PRIVATE suite_loops)

# Adds cpu_loops.cpp to suite_all_peers as this compiler builds it: for each width of vector, with
# and without -ffast-math. That flag never reaches the linker, which would have the whole process
# flush denormals to zero.
function(kiln_add_loop_builds name compiler)
  foreach(bits 256 512)
    foreach(math no-fast-math fast-math)
      set(object ${CMAKE_CURRENT_BINARY_DIR}/cpu_loops.${name}.${bits}.${math}.o)
      add_custom_command(OUTPUT ${object}
        COMMAND ${compiler} -std=c++20 -fPIC -fopenmp-simd -f${math} ${peer_options} ${ARGN}
          -mprefer-vector-width=${bits} -Wall -Wextra $<$<BOOL:${KILN_WERROR}>:-Werror>
          "-DKILN_SUITE_BUILD=\"${name},${bits}\"" -I${PROJECT_SOURCE_DIR}/runtime/include
          -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/cpu_loops.cpp -o ${object}
        DEPENDS cpu_loops.cpp
        DEPFILE ${object}.d
        COMMAND_EXPAND_LISTS VERBATIM)
      target_sources(suite_all_peers PRIVATE ${object})
    endforeach()
  endforeach()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(KILN_PEER_GCC g++ CACHE STRING "The g++ that builds the OpenMP peers")
  set(KILN_PEER_CLANG clang++-19 CACHE STRING "The clang++ that builds the OpenMP peers")
  kiln_add_loop_builds(g++ ${KILN_PEER_GCC})
  kiln_add_loop_builds(clang++ ${KILN_PEER_CLANG} -fveclib=libmvec -Wno-pass-failed)
else()
  target_link_libraries(suite_all_peers PRIVATE suite_loops)
endif()

if(CMAKE_CUDA_COMPILER AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  add_library(suite_cuda_peers STATIC cublas_runner.cu cuda_kernels.cu cuda_runner.cu)
  add_library(suite_cub OBJECT EXCLUDE_FROM_ALL cub_runner.cu)
  # These have no kernels, and nvcc takes four times as long over them.
  set_source_files_properties(cublas_runner.cu cuda_runner.cu PROPERTIES LANGUAGE CXX)
  # CUDA_STANDARD 20 needs CMake 3.25.2.
  set(nvcc_options -std=c++20 -O3 --expt-relaxed-constexpr $<$<BOOL:${KILN_WERROR}>:-Werror=all-warnings>)
  foreach(target suite_cuda_peers suite_cub)
    # Native code for Hopper. The driver compiles the PTX for any other GPU.
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "75-virtual;90-real" CXX_STANDARD 20)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>"
      "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;$<$<BOOL:${KILN_WERROR}>:-Werror>>")
    target_include_directories(${target} SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    target_include_directories(${target} PRIVATE .. ${PROJECT_SOURCE_DIR}/runtime/include)
  endforeach()
  target_compile_definitions(suite_cuda_peers INTERFACE KILN_HAVE_CUDA)
  target_link_libraries(suite_support PUBLIC suite_cuda_peers)
  target_sources(suite_benchmarks PRIVATE without_cub.cpp)
  kiln_own_target(suite_benchmarks)
  target_link_libraries(suite_all_peers PRIVATE suite_cub)
endif()

# PoCL takes about a second to build a kernel, so it gets one case of each dimension.
function(kiln_suite_test device filter)
  add_test(NAME benchmarks.suite.${device} COMMAND suite_benchmarks --benchmark_filter=${filter})
  set_tests_properties(benchmarks.suite.${device} PROPERTIES
    LABELS benchmarks
    TIMEOUT 120
    FAIL_REGULAR_EXPRESSION "ERROR OCCURRED;Failed to match"
    ENVIRONMENT "KILN_DEVICE=${device};KILN_SUITE_TINY=1;KILN_SUITE_TUNING_SECONDS=0;OMP_NUM_THREADS=1;KILN_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()

kiln_suite_test(threads all)
if(KILN_BUILD_TRANSLATOR)
  kiln_suite_test(opencl "(histogram|matrix_multiply|stencil_3d)/ragged")
endif()

if(KILN_BUILD_TESTS)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  add_test(NAME benchmarks.suite.compare COMMAND Python3::Interpreter -B -m unittest compare_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(benchmarks.suite.compare PROPERTIES LABELS benchmarks)
endif()
