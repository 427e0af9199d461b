#pragma once

#include "command/symbol_rule.hpp"
#include "frontend/reach.hpp"
#include "model/diagnostics.hpp"
#include "rewrite/token_edits.hpp"

namespace kiln::translator {

/// Plans the edits after which every compiler agrees on each kernel's name and data: a lambda that
/// crosses to a device gets explicit captures and a site, and a kernel class gets a `kilnBinding`
/// that gives its key. Returns the rules that keep those edits from other units, and with them the
/// lambdas of any function that `isEdited` already.
std::vector<SymbolRule> planBinding(const ParsedUnit& unit, const Reach& reach, TokenEdits& edits,
                                    llvm::function_ref<bool(const Location& function)> isEdited);

} // namespace kiln::translator
