#pragma once

#include "frontend/text_edits.hpp"

namespace kiln::translator {

/// Writes an edited copy of the main file, of each edited header, and of each header on the way to
/// one. All other headers are still included from where they are, and the host compiler
/// preprocesses the result as it would the original. The main copy includes the unit's forced
/// includes first and `epilogue` last. Returns its path.
std::string writeCopies(const ParsedUnit& unit, FileEdits edits, const std::string& directory,
                        const std::string& epilogue);

} // namespace kiln::translator
