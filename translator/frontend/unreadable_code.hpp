// Clang rejects some code that g++ accepts. That matters only where a kernel depends on it.
#pragma once

#include "frontend/reach.hpp"
#include "model/diagnostics.hpp"

namespace kiln::translator {

/// For a unit with `clangErrors`: an error for each thing that a kernel needs and Clang may have
/// misread.
std::vector<Diagnostic> findUnreadableCode(const ParsedUnit& unit, const Reach& reach);

/// Whether Clang can make code of each function round the variable.
bool isInReadableCode(const clang::VarDecl& variable);

/// Leaves the functions that Clang could not read without bodies, so that no code is made of them.
void dropUnreadableBodies(const ParsedUnit& unit);

} // namespace kiln::translator
