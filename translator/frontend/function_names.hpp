// g++ and Clang spell `__PRETTY_FUNCTION__` differently, and count columns differently. In a
// message that does no harm, but libraries also hash the text to number types:
//
//   template <class T> constexpr unsigned typeId() { return hash(__PRETTY_FUNCTION__); }
#pragma once

#include "frontend/reach.hpp"
#include "model/diagnostics.hpp"

namespace kiln::translator {

/// An error for each such text that a kernel may compute with: one that is part of a function's
/// result, or of a variable's initialiser. None if the host compiler is Clang.
std::vector<Diagnostic> findComputedFunctionNames(const ParsedUnit& unit, const Reach& reach);

} // namespace kiln::translator
