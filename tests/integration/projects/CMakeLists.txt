# What real projects do, spread over few units, since each takes seconds to build.
cmake_minimum_required(VERSION 3.25)
project(Projects LANGUAGES C CXX)
find_package(Kiln REQUIRED)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)

# Loaded with dlopen: a unity build of C++23, with a C source.
add_library(plugin MODULE plugin.cpp plugin_class.cpp offset.c)
add_library(Projects::plugin ALIAS plugin)
set_target_properties(plugin PROPERTIES UNITY_BUILD ON CXX_STANDARD 23)
target_compile_definitions(plugin PRIVATE "FACTOR=$<IF:$<CONFIG:Release>,7,0>")
target_link_libraries(plugin PRIVATE m)
kiln_add_kernels(Projects::plugin)

# A precompiled header that holds Kiln and a kernel, LTO, and a launcher that is set afterwards.
add_executable(app main.cpp)
kiln_add_kernels(app)
target_link_libraries(app ${CMAKE_DL_LIBS})
target_precompile_headers(app PRIVATE <kiln/kiln.hpp> shared.hpp)
set_target_properties(app PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON CXX_COMPILER_LAUNCHER env)
target_compile_definitions(app PRIVATE FACTOR=2 "PLUGIN=\"$<TARGET_FILE:plugin>\"")
add_dependencies(app plugin)
