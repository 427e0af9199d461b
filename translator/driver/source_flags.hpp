#pragma once

#include "frontend/clang_flags.hpp"

namespace kiln::translator {

/// What a source that is read as the user wrote it needs beside `clangFlags`. A rewritten copy has
/// these in its text.
inline void addSourceFlags(Words& flags, const CompilerCommand& command) {
  flags.emplace_back("-DKILN_TRANSLATED");
  for (const std::string& file : command.valuesOf(Role::ForcedInclude)) forceInclude(flags, file);
}

} // namespace kiln::translator
