#pragma once

#include "command/compiler_command.hpp"

namespace kiln::translator {

/// Meson names a precompiled header without saying where its text is, and only text can be
/// translated. This asks the compiler, and forces the inclusion of that file instead.
void replacePrecompiledHeaders(CompilerCommand& command);

} // namespace kiln::translator
