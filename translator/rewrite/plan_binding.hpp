#pragma once

#include "command/symbol_rule.hpp"
#include "frontend/reach.hpp"
#include "rewrite/token_edits.hpp"

namespace kiln::translator {

/// Plans the edits after which every compiler agrees on each kernel's name and data: a lambda that
/// crosses to a device gets explicit captures and a site, and a kernel class gets a `kilnBinding`
/// that gives its key. Returns the rules that keep those edits from other units.
std::vector<SymbolRule> planBinding(const ParsedUnit& unit, const Reach& reach, TokenEdits& edits);

} // namespace kiln::translator
