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

} // namespace kiln::translator
