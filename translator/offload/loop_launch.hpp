#pragma once

#include "offload/canonical_loop.hpp"
#include "offload/data_sharing.hpp"

namespace kiln::translator::offload {

/// What the instantiations of a template must have in common, as they have one text.
struct Agreement {
  /// Whether captures may depend on types.
  bool mayCopy = true;
  /// By the index of a statement's first token.
  std::map<std::size_t, double> weights = {};

  std::string weightOf(const clang::Stmt& statement, const Source& source);
};

/// The code that runs one loop as a kernel, through a `KilnTurn` named `kilnTurn`.
struct LoopLaunch {
  /// Declares the iteration space. It uses nothing but `bounds`.
  std::string axes;
  std::vector<const clang::Expr*> bounds;
  /// An estimate of the operations, which is 0 only if there is no iteration.
  std::string work;
  std::string launch;

  /// `directives` are those on the statement, and `sharing` is what its region says. The kernel's
  /// lambda follows `anchor`.
  static LoopLaunch of(llvm::ArrayRef<const Directive*> directives, const clang::Stmt& statement,
                       Sharing sharing, const std::string& anchor, Agreement& agreement,
                       const Source& source);
};

} // namespace kiln::translator::offload
