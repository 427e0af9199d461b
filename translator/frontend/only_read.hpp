#pragma once

#include "frontend/parse.hpp"

namespace kiln::translator {

/// Whether the variable certainly keeps its first value: no other unit can name it, and each use in
/// this one copies a value out of it, so that nothing ever holds its address.
bool isOnlyRead(const clang::VarDecl& variable, const ParsedUnit& unit);

} // namespace kiln::translator
