// Where a routine finds each of a variant's arrays.
#pragma once

#include "cpu/lanes/lane_builder.hpp"

namespace kiln::translator {

/// An access by each lane of a row.
struct Place {
  llvm::Value* array;
  LaneValue offset;
  llvm::Type* type;
  std::int64_t size;
  bool isOwn; ///< No other thread uses it, and it can be read in idle lanes too.

  /// For a regular offset.
  llvm::Value* addressOf(LaneBuilder& builder, unsigned lane) const;
};

class ArrayPlaces {
public:
  /// Private arrays go at the start of `scratch`.
  ArrayPlaces(LaneBuilder& builder, const LaneKernel& kernel, llvm::Value* scratch);

  [[nodiscard]] std::uint64_t scratchBytes() const { return scratchBytes_; }

  /// For a private array, the start of all the block's copies.
  llvm::Value* startOf(const Array& array);
  Place placeOf(const ir::Instruction& access, const LaneValue& offset, unsigned row);

private:
  struct PrivateArray {
    std::uint64_t start;
    /// If not 0, every access has this size, and the lanes' elements are interleaved.
    std::int64_t elementSize;
  };

  llvm::Value* findShared(const Array& array);

  LaneBuilder& builder_;
  const LaneKernel& kernel_;
  llvm::Value* scratch_;
  std::uint64_t scratchBytes_ = 0;
  llvm::DenseMap<const Array*, PrivateArray> privates_;
  llvm::DenseMap<const Array*, llvm::Value*> starts_;
};

} // namespace kiln::translator
