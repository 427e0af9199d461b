#pragma once

#include "command/host_compiler.hpp"

#include <stdexcept>

namespace kiln::translator {

/// No unit with kernels can be built with this command.
struct UnsupportedFlag : std::runtime_error {
  using std::runtime_error::runtime_error;
  static constexpr int exitStatus = 3; ///< Of `kiln-translate --rewrite-into`.
};

/// Throws for a flag that changes meaning in a way that the translator cannot follow.
void checkFlags(const CompilerCommand& command);
/// Throws if the host compiler would not read Kiln's headers as C++20 or later.
void checkStandard(const CompilerCommand& command, const HostCompiler& host);

} // namespace kiln::translator
