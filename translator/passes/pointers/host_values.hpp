#pragma once

#include "model/refusal.hpp"
#include "passes/pointers/memory_layout.hpp"

#include <set>

namespace kiln::translator {

/// Decides which loads from host objects need no memory on the device: containers' pointers,
/// vtable pointers, and scalars that can travel as parameters.
class HostValues {
public:
  /// A pointer that a container holds: `elements` past its start, if that is not null.
  struct Pointer {
    unsigned region;
    llvm::Value* elements;
  };

  HostValues(LoweredVariant& variant, PointsTo& pointsTo, MemoryLayout& layout);

  [[nodiscard]] std::optional<Pointer> pointerAt(const Access& load, const Target& target);
  /// Whether `valueAt` can give what the load would find there.
  bool isKnown(const Access& load, const Target& target);
  /// A pointer is given as its address.
  llvm::Value* valueAt(Builder& builder, const Access& load, const Target& target);
  llvm::Value* addressOf(Builder& builder, const Pointer& pointer);

  /// Records that an access reads the device's copy, in which any pointers must be addresses.
  void readFromMemory(const Access& access, const Target& target, Faults& faults);

private:
  bool isPassedByValue(const Access& load, const Target& target);

  LoweredVariant& variant_;
  PointsTo& pointsTo_;
  MemoryLayout& layout_;
  RegionTable& regions_;
  /// By region: each place that the kernel may write, and its size.
  std::map<unsigned, std::vector<std::pair<Target, std::int64_t>>> writes_;
  std::set<std::tuple<unsigned, std::int64_t, const llvm::Type*>> scalars_;
};

} // namespace kiln::translator
