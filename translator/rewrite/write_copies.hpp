#pragma once

#include "rewrite/text_edits.hpp"

namespace kiln::translator {

struct Copy {
  std::string path;
  /// Where each stretch of unchanged text starts in the original, and in the copy.
  std::map<unsigned, std::size_t> stretches;

  /// Where the copy has the text at this offset of the original.
  [[nodiscard]] std::size_t offsetOf(unsigned original) const {
    const auto& [from, to] = *std::prev(stretches.upper_bound(original));
    return to + (original - from);
  }
};

using Copies = std::map<clang::FileID, Copy>;

/// Writes an edited copy of the main file, of each edited header, and of each header on the way to
/// one. All other headers are still included from where they are, and the host compiler
/// preprocesses the result as it would the original. The main copy includes the unit's forced
/// includes first and the descriptors last. It also writes the list of the headers read.
Copies writeCopies(const ParsedUnit& unit, FileEdits edits, const SourceEncoding& encoding,
                   const std::string& directory);

} // namespace kiln::translator
