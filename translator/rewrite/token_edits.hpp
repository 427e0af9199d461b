// Changes to a unit, attached to the tokens that the parser saw.
#pragma once

#include "frontend/parse.hpp"

#include <map>

namespace kiln::translator {

struct TokenEdit {
  std::string before;
  bool removed = false;
  std::string after;
};

/// The tokens from `begin` up to `end`, by index.
struct TokenRange {
  std::size_t begin;
  std::size_t end;
};

class TokenEdits {
public:
  explicit TokenEdits(const ParsedUnit& unit) : unit_(unit) {}

  /// As `ParsedUnit::findToken`, for a token that must be there.
  [[nodiscard]] std::size_t indexOf(clang::SourceLocation location) const {
    if (const std::optional<std::size_t> index = unit_.findToken(location)) return *index;
    throw std::runtime_error("no token at " + location.printToString(unit_.sources()));
  }

  TokenEdit& operator[](std::size_t index) { return edits_[index]; }
  TokenEdit& at(clang::SourceLocation location) { return edits_[indexOf(location)]; }
  /// In place of the tokens and their edits.
  void replace(TokenRange range, const std::string& text) {
    for (std::size_t index = range.begin; index < range.end; ++index)
      edits_[index] = {"", true, ""};
    edits_[range.begin].before = text;
  }
  [[nodiscard]] const std::map<std::size_t, TokenEdit>& all() const { return edits_; }

private:
  const ParsedUnit& unit_;
  std::map<std::size_t, TokenEdit> edits_;
};

} // namespace kiln::translator
