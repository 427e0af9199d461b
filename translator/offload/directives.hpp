// OpenMP's pragmas, as words. Clang is not asked to parse them: the statements under them then have
// their ordinary AST, and the host compiler alone judges whether a directive is valid.
#pragma once

#include "frontend/parse.hpp"

#include <deque>

namespace kiln::translator::offload {

struct Clause {
  std::string name;
  Words arguments; ///< The tokens between its parentheses.
};

/// `#pragma omp parallel for private(t)` has the names `parallel` and `for`, and one clause.
struct Directive {
  clang::SourceLocation location;
  std::size_t next; ///< The index of the token after it.
  Words names;
  std::vector<Clause> clauses;

  [[nodiscard]] bool has(llvm::StringRef name) const;
  [[nodiscard]] const Clause* find(llvm::StringRef clause) const;
  /// Whether it divides a loop among threads.
  [[nodiscard]] bool sharesLoop() const;
  /// Whether it means nothing to a kernel, and so is not part of the statement after it.
  [[nodiscard]] bool isInert() const;
  [[nodiscard]] bool isStandAlone() const;
  /// For messages: `'omp parallel for'`.
  [[nodiscard]] std::string quoted() const;
};

/// In the order of the source.
using Directives = std::deque<Directive>;

/// Call this before parsing. Macros in the pragmas are expanded.
void recordDirectives(const ParsedUnit& unit, Directives& directives);

/// The parts between the separators that lie outside any brackets.
std::vector<Words> splitAt(const Words& tokens, llvm::StringRef separator);

} // namespace kiln::translator::offload
