// A statement together with the functions that it may call.
#pragma once

#include "frontend/find_kernels.hpp"
#include "frontend/reach.hpp"
#include "offload/source.hpp"

namespace kiln::translator::offload {

class ReachedCode {
public:
  ReachedCode(const clang::Stmt& root, const Source& source)
      : root_(root), unit_(source.unit), functions_(findReach(root).functions.takeVector()) {}

  /// The library's are among them.
  [[nodiscard]] llvm::ArrayRef<const clang::FunctionDecl*> functions() const { return functions_; }

  /// Visits the statement, and those of the functions that are the user's.
  void forEachOfUsers(llvm::function_ref<void(const clang::Stmt&)> visit) const {
    forEachStatement(&root_, visit);
    for (const clang::FunctionDecl* function : functions_)
      if (isUserCode(function->getLocation(), unit_)) forEachStatement(*function, visit);
  }

private:
  const clang::Stmt& root_;
  const ParsedUnit& unit_;
  llvm::SmallVector<const clang::FunctionDecl*, 0> functions_;
};

} // namespace kiln::translator::offload
