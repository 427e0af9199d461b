#pragma once

#include "passes/pointers/host_values.hpp"

namespace kiln::translator {

/// A byte offset in an array: a constant, plus signed integers that each have a scale.
struct Offset {
  std::int64_t constant = 0;
  llvm::SmallVector<std::pair<llvm::Value*, std::int64_t>, 2> terms;

  /// The largest number that is sure to divide the offset; 0 if the offset is 0.
  [[nodiscard]] std::int64_t divisor() const;
  /// Computes the offset in units that divide it, as an i64.
  llvm::Value* inUnits(Builder& builder, std::int64_t unit) const;
  /// The index of the element of this size that the offset lies in. It is negative or huge for a
  /// negative offset.
  llvm::Value* elementOf(Builder& builder, std::int64_t size) const;
};

/// Builds, on demand, two integer forms of each pointer: its offset, if it stays in one array, and
/// its address, which is what memory holds and what tells arrays apart.
class PointerForms {
public:
  PointerForms(PointsTo& pointsTo, MemoryLayout& layout, HostValues& hostValues)
      : pointsTo_(pointsTo), layout_(layout), hostValues_(hostValues) {}

  /// The arrays that the pointer may point into, in a repeatable order.
  llvm::SmallVector<unsigned> arraysOf(llvm::Value& pointer);
  /// `array` must be the only one of `arraysOf`, if there is any.
  Offset offsetOf(llvm::Value& pointer, unsigned array);
  llvm::Value* addressOf(llvm::Value& pointer);

  /// What stands for the address that a load gives until the load is lowered; null if unused.
  llvm::Instruction* pendingAddress(const llvm::Value& load) const {
    return pending_.lookup(&load);
  }

private:
  Offset buildOffset(llvm::Value& pointer, unsigned array);
  llvm::Value* buildAddress(llvm::Value& pointer);
  std::int64_t unitOf(llvm::Instruction& choice, unsigned array);
  std::optional<HostValues::Pointer> hostPointer(llvm::Value& pointer);

  PointsTo& pointsTo_;
  MemoryLayout& layout_;
  HostValues& hostValues_;
  llvm::DenseMap<const llvm::Value*, Offset> offsets_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> addresses_;
  llvm::DenseMap<const llvm::Value*, std::int64_t> units_;
  llvm::DenseMap<const llvm::Value*, llvm::Instruction*> pending_;
};

} // namespace kiln::translator
