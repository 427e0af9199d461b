#pragma once

#include "rewrite/token_edits.hpp"

namespace kiln::translator {

/// Replaces the bytes from `begin` to `end` of one inclusion of a file.
struct TextEdit {
  unsigned begin;
  unsigned end;
  std::string text;
};

using FileEdits = std::map<clang::FileID, std::vector<TextEdit>>;

/// Turns token edits into text. Every token keeps its line and column, by `#line` and spaces. An
/// edit inside a macro replaces the outermost invocation by its expanded tokens.
FileEdits toTextEdits(const ParsedUnit& unit, const TokenEdits& edits);

/// Puts text before a place in a file. None of the unit's macros is expanded in it.
TextEdit insertionAt(clang::SourceLocation place, const std::string& text, const ParsedUnit& unit);

/// The tokens with their edits, for use elsewhere in their file. They keep their lines.
std::string copyTokens(const ParsedUnit& unit, TokenRange range, const TokenEdits& edits);

/// Edits that start inside an earlier one are skipped. `noteStretch` is told where each stretch of
/// unchanged text starts, in the original and in the result.
std::string applyEdits(llvm::StringRef original, std::vector<TextEdit> edits,
                       llvm::function_ref<void(unsigned, std::size_t)> noteStretch = {});

} // namespace kiln::translator
