#pragma once

#include "rewrite/token_edits.hpp"

namespace kiln::translator {

/// Names places in the source in a way that every compiler mangles alike.
class Sites {
public:
  Sites(const ParsedUnit& unit, TokenEdits& edits);

  /// Differs between any two units that could mean different things by one place.
  [[nodiscard]] std::uint64_t unitHash() const { return unitHash_; }
  /// Stands for the place of a declaration in this unit.
  [[nodiscard]] std::string idOf(const clang::Decl& pattern) const;
  /// The `KilnSite` of a lambda, a local class or a function's static, spelled for the place where
  /// it stands. Its arguments tell the instantiations apart; unnamed parameters are given names.
  std::string siteOf(const clang::Decl& pattern);

private:
  TokenEdits& edits_;
  std::uint64_t unitHash_;
};

} // namespace kiln::translator
