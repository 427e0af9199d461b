// Clang rejects some code that g++ accepts. That matters only where a kernel depends on it. Clang
// reports the first error alone, and then drops later uses of what it could not read in silence, so
// those are found by name.
#pragma once

#include "frontend/reach.hpp"
#include "model/diagnostics.hpp"

namespace kiln::translator {

/// For a unit with `clangErrors`: an error for each thing that a kernel needs and Clang may have
/// misread.
std::vector<Diagnostic> findUnreadableCode(const ParsedUnit& unit, const Reach& reach);

/// Leaves the functions that Clang could not read without bodies, so that no code is made of them.
void dropUnreadableBodies(const ParsedUnit& unit);

} // namespace kiln::translator
