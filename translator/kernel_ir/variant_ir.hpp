#pragma once

#include "kernel_ir/operations.hpp"

namespace kiln::translator {

/// A kernel's plain variant in the kernel IR. Its parameters and arrays are the variant's, in
/// order.
class VariantIr {
public:
  /// No use is made of a longer function's items in lockstep.
  static constexpr unsigned mostInstructions = 20'000;

  VariantIr(const LoweredKernel& lowered, const std::string& entry);

  /// In predicated form. Null for a function that has none, or that is long and has no use for one.
  [[nodiscard]] const ir::Kernel* code() const { return whyNoCode_ ? nullptr : &code_; }
  /// Whether an instruction stands for one of the function's, and is not there only for masks.
  [[nodiscard]] bool isFromSource(ir::Ref ref) const { return isFromSource_[ref]; }

  /// Why the items of a function of at most `limit` instructions cannot run in lockstep, or null.
  [[nodiscard]] const char* obstacleToLockstep(unsigned limit) const;
  /// Why the runtime cannot merge them, or null.
  [[nodiscard]] const char* obstacleToMerging() const;

private:
  unsigned length_;
  bool usesGroups_;
  const char* whyNoCode_ = nullptr;
  bool mayWait_ = false;
  ir::Kernel code_;
  std::vector<bool> isFromSource_;
};

/// The memory in which an item reports its failure or its output.
inline bool isReport(const Array& array) {
  return array.space == Space::Global && array.region < 0;
}

} // namespace kiln::translator
