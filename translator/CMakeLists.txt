# The translator shares objects with LLVM's libraries, so it has their standard library, whichever
# the runtime has. In libc++'s symbols `std::__1` is spelled St3__1.
file(STRINGS ${KILN_LLVM_LIBRARY_DIR}/libLLVMDemangle.a llvm_uses_libcxx REGEX St3__1 LIMIT_COUNT 1)
if(NOT llvm_uses_libcxx)
  kiln_remove_program_flags(-stdlib= -lc\\+\\+)
endif()

function(kiln_translator_target target)
  kiln_own_target(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
  target_include_directories(${target} SYSTEM PRIVATE ${KILN_LLVM_INCLUDE_DIR})
  # The time goes into LLVM's own libraries, so more optimisation here would only slow the build.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  # g++ gives both of these falsely for code inlined from Clang's and the standard library's headers.
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull;-Wno-maybe-uninitialized>")
  target_compile_definitions(${target} PRIVATE NDEBUG)
endfunction()

add_library(kiln_command OBJECT
  command/compiler_command.cpp
  command/files.cpp
  command/host_compiler.cpp
  command/path_map.cpp
  command/paused_process.cpp
  command/process.cpp
  command/symbol_rule.cpp
  command/unsupported_flags.cpp)
kiln_translator_target(kiln_command)
kiln_compile_in_batches(kiln_command)

# The launcher starts once for every source file, so it loads neither LLVM nor libstdc++.
file(GLOB launch_sources CONFIGURE_DEPENDS launch/*.cpp)
add_executable(kiln-launch tools/kiln_launch.cpp ${launch_sources})
kiln_translator_target(kiln-launch)
kiln_compile_in_batches(kiln-launch)
target_link_libraries(kiln-launch PRIVATE kiln_command
  ${KILN_LLVM_LIBRARY_DIR}/libLLVMSupport.a ${KILN_LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
target_link_options(kiln-launch PRIVATE LINKER:--gc-sections -static-libstdc++ -static-libgcc)

# The runtime's own objects may have sanitizers, or another mode of the standard library.
add_library(kiln_ir STATIC ${KILN_IR_SOURCES})
kiln_translator_target(kiln_ir)
kiln_compile_in_batches(kiln_ir)
target_include_directories(kiln_ir PUBLIC ${PROJECT_SOURCE_DIR}/runtime/src)

set(KILN_DEVICE_LIBRARY "")
foreach(part IN ITEMS memory integers halves math complex report debug_mode libcxx)
  file(READ device_library/${part}.hpp text)
  string(APPEND KILN_DEVICE_LIBRARY "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS device_library/${part}.hpp)
endforeach()
configure_file(driver/device_library.cpp.in device_library.cpp @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  model/*.cpp frontend/*.cpp rewrite/*.cpp offload/*.cpp analysis/*.cpp passes/*.cpp kernel_ir/*.cpp cpu/*.cpp emit/*.cpp driver/*.cpp)
add_library(kiln_translator OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/device_library.cpp)
kiln_translator_target(kiln_translator)
kiln_compile_in_batches(kiln_translator)
target_link_libraries(kiln_translator PUBLIC kiln_ir
  ${KILN_LLVM_LIBRARY_DIR}/libclang-cpp.so ${KILN_LLVM_LIBRARY_DIR}/libLLVM.so)
# conda-forge has GNU libiconv beside LLVM, and its header then hides the C library's.
if(EXISTS ${KILN_LLVM_INCLUDE_DIR}/iconv.h AND EXISTS ${KILN_LLVM_LIBRARY_DIR}/libiconv.so)
  target_link_libraries(kiln_translator PUBLIC ${KILN_LLVM_LIBRARY_DIR}/libiconv.so)
endif()

add_executable(kiln-translate tools/kiln_translate.cpp)
kiln_translator_target(kiln-translate)
target_link_libraries(kiln-translate PRIVATE kiln_translator kiln_command)
set_target_properties(kiln-translate PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET kiln_translator APPEND PROPERTY COMPILE_DEFINITIONS
  KILN_CLANG_RESOURCE_DIR="${KILN_LLVM_LIBRARY_DIR}/clang/${KILN_LLVM_MAJOR}")
file(RELATIVE_PATH bin_to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set_property(SOURCE tools/kiln_translate.cpp PROPERTY COMPILE_DEFINITIONS
  KILN_BIN_TO_INCLUDE="${bin_to_include}" KILN_SOURCE_INCLUDE="${PROJECT_SOURCE_DIR}/runtime/include")

add_executable(kiln-opt tools/kiln_opt.cpp tools/llvm_passes.cpp tools/run_llvm_passes.cpp
  tools/run_kernel_passes.cpp ${KILN_MERGE_SOURCES})
kiln_translator_target(kiln-opt)
kiln_compile_in_batches(kiln-opt)
target_link_libraries(kiln-opt PRIVATE kiln_translator kiln_command)
if(NOT KILN_BUILD_TESTS)
  set_target_properties(kiln-opt PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_dependencies(kiln-launch kiln-translate)
add_executable(Kiln::launch ALIAS kiln-launch)
add_executable(Kiln::translate ALIAS kiln-translate)
