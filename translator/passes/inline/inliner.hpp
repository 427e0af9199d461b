#pragma once

#include "model/device_unit.hpp"
#include "passes/simplify/simplifier.hpp"
#include "passes/support/pass_runner.hpp"

#include <llvm/IR/Instructions.h>

#include <map>

namespace kiln::translator {

/// Inlines everything, callees first, so that each function is simplified once for the whole unit.
/// A call that cannot be inlined stays, with a `problemAttribute`: it may yet prove to be dead.
class Inliner {
public:
  /// `run` is for the user's functions. A trace of the library's would bury those.
  Inliner(const DeviceUnit& unit, Simplifier& simplifier, PassRunner run)
      : unit_(unit), simplifier_(simplifier), run_(run) {}

  /// For a function as Clang made it. Throws a `Refusal` if it is past a limit.
  void flattenEntry(llvm::Function& entry);
  /// For a flat function that has gained calls. Throws a `Refusal` if it grows past the limit.
  void flattenAgain(llvm::Function& function);

private:
  struct Summary {
    bool isFinished = false;
    bool isTooLarge = false;
    bool mayThrow = false;
    bool returns = true;
    unsigned size = 0;
  };

  [[nodiscard]] bool isUsers(const llvm::Function& function) const;
  [[nodiscard]] PassRunner runnerFor(const llvm::Function& function) const;
  const Summary& visit(llvm::Function& function);
  bool flatten(llvm::Function& function);
  std::vector<llvm::CallInst*> inlinableCalls(llvm::Function& function);
  void inlineCall(llvm::CallInst& call);
  double unsimplifiedSize(const llvm::Function& function);

  const DeviceUnit& unit_;
  Simplifier& simplifier_;
  PassRunner run_;
  std::map<const llvm::Function*, Summary> summaries_;
  llvm::DenseMap<const llvm::Function*, double> unsimplifiedSizes_;
  unsigned depth_ = 0;
};

} // namespace kiln::translator
