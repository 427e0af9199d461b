#pragma once

#include "kernel_ir/operations.hpp"

namespace kiln::translator {

/// A kernel's plain variant in the kernel IR. Its parameters and arrays are the variant's, in
/// order.
class VariantIr {
public:
  /// No use is made of a longer function's items in lockstep.
  static constexpr unsigned mostInstructions = 20'000;

  /// IR that is `Use::BoundsOnly` says more about loops, at any length, and is not for running.
  enum class Use : std::uint8_t { Any, BoundsOnly };

  VariantIr(const LoweredKernel& lowered, const std::string& entry, Use use = Use::Any);

  /// In predicated form. Null for a function that has none, or that is long and has no use for one.
  [[nodiscard]] const ir::Kernel* code() const { return whyNoCode_ ? nullptr : &code_; }
  /// Whether an instruction stands for one of the function's, and is not there only for masks.
  [[nodiscard]] bool isFromSource(ir::Ref ref) const { return sources_[ref] != nullptr; }
  /// The place in the source of one that is.
  [[nodiscard]] const llvm::DILocation* locationOf(ir::Ref ref) const {
    return sources_[ref]->getDebugLoc().get();
  }
  /// Whether the runtime could afford to read it.
  [[nodiscard]] bool isShort() const;

  /// Why the items of a function of at most `limit` instructions cannot run in lockstep, or null.
  [[nodiscard]] const char* obstacleToLockstep(unsigned limit) const;
  /// Why the runtime cannot merge them, or null.
  [[nodiscard]] const char* obstacleToMerging() const;

private:
  unsigned length_;
  bool worksAlone_;
  bool usesGroupFunctions_;
  const char* whyNoCode_ = nullptr;
  bool mayWait_ = false;
  ir::Kernel code_;
  std::vector<const llvm::Instruction*> sources_;
};

/// For a kernel that `standsInByGroups`: the IR into which other launches can be fused, or nothing.
std::string writeStandInIr(const LoweredKernel& lowered, const std::string& entry);
/// Removes the calls that only that IR, and the one for bounds, have a use for.
void removeStandIns(LoweredKernel& lowered);

/// The memory in which an item reports its failure or its output.
inline bool isReport(const Array& array) {
  return array.space == Space::Global && array.region < 0;
}

} // namespace kiln::translator
