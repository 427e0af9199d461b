#pragma once

#include "frontend/parse.hpp"
#include "model/diagnostics.hpp"

namespace kiln::translator {

/// Prints each distinct diagnostic through Clang's engine, with the original's source lines.
void report(const std::vector<Diagnostic>& diagnostics, const ParsedUnit& original);

/// As text, since no flag may turn them into errors.
std::string formatWarnings(const std::vector<Diagnostic>& warnings);

} // namespace kiln::translator
