// Changes to a unit, attached to the tokens that the parser saw.
#pragma once

#include "frontend/parse.hpp"

#include <llvm/ADT/DenseMap.h>

#include <map>

namespace kiln::translator {

struct TokenEdit {
  std::string before;
  bool removed = false;
  std::string after;
};

class TokenEdits {
public:
  explicit TokenEdits(const ParsedUnit& unit) : unit_(unit) {}

  /// The index in `ParsedUnit::tokens` of the token that starts at `location`, or holds it: the
  /// parser splits `>>` in two.
  std::size_t indexOf(clang::SourceLocation location) {
    if (indices_.empty())
      for (std::size_t index = 0; index < unit_.tokens.size(); ++index)
        indices_[unit_.tokens[index].getLocation()] = index;
    for (const clang::SourceLocation start : {location, unit_.sources().getExpansionLoc(location)})
      if (const auto found = indices_.find(start); found != indices_.end()) return found->second;
    throw std::runtime_error("no token at " + location.printToString(unit_.sources()));
  }

  TokenEdit& operator[](std::size_t index) { return edits_[index]; }
  TokenEdit& at(clang::SourceLocation location) { return edits_[indexOf(location)]; }
  [[nodiscard]] const std::map<std::size_t, TokenEdit>& all() const { return edits_; }

private:
  const ParsedUnit& unit_;
  llvm::DenseMap<clang::SourceLocation, std::size_t> indices_;
  std::map<std::size_t, TokenEdit> edits_;
};

} // namespace kiln::translator
