#pragma once

#include "frontend/token_edits.hpp"
#include "model/diagnostics.hpp"

namespace kiln::translator {

/// Plans the edits after which every compiler agrees on each kernel's name and layout: a lambda
/// that crosses to a device gets explicit captures and a `Closure` name, and a kernel class gets a
/// `kilnBinding` that gives its key. Returns what cannot be bound.
std::vector<Diagnostic> planBinding(const ParsedUnit& unit, TokenEdits& edits);

} // namespace kiln::translator
