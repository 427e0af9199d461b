#pragma once

#include "command/symbol_rule.hpp"

namespace kiln::translator {

/// Applies the rules to an ELF object file, or to the assembly code for one.
void renameSymbols(const std::string& path, const std::vector<SymbolRule>& rules);

} // namespace kiln::translator
