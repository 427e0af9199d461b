#pragma once

#include <llvm/IR/Function.h>

#include <memory>

namespace kiln::translator {

/// Runs a few light LLVM passes. InstCombine is not among them: it would reshape the typed address
/// arithmetic that the pointer analysis and the reader rely on, and the driver runs it anyway.
class Simplifier {
public:
  Simplifier();
  Simplifier(const Simplifier&) = delete;
  Simplifier& operator=(const Simplifier&) = delete;
  ~Simplifier();

  /// Runs SROA and folds the result, until no more variables can be promoted. This may make
  /// integers of any width.
  void simplify(llvm::Function& function);
  /// Removes redundant and dead code, and makes no new types.
  void clean(llvm::Function& function);
  void scalarize(llvm::Function& function);
  /// Gives each loop one entry. PoCL crashes on a kernel that has both barriers and a loop with
  /// two.
  void makeReducible(llvm::Function& function);
  /// Unrolls the loops whose metadata asks for it.
  void unroll(llvm::Function& function);

private:
  struct Managers;
  std::unique_ptr<Managers> managers_;
};

} // namespace kiln::translator
