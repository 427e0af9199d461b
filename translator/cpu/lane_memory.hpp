// Loads, stores and atomics for a block, each in the cheapest form that its addresses allow.
#pragma once

#include "cpu/lane_builder.hpp"

namespace kiln::translator {

class LaneMemory {
public:
  /// Private arrays go at the start of `scratch`.
  LaneMemory(LaneBuilder& builder, const LaneKernel& kernel, llvm::Value* scratch);

  [[nodiscard]] std::uint64_t scratchBytes() const { return scratchBytes_; }

  /// At least one lane is in `mask`.
  LaneValue load(const LinearStep& step, const LaneValue& offset, unsigned row,
                 const Vectors& mask);
  void store(const LinearStep& step, const LaneValue& offset, const LaneValue& value, unsigned row,
             const Vectors& mask);
  /// `operands` are the step's. Gives nothing if the result is not used.
  Vectors update(const LinearStep& step, llvm::ArrayRef<LaneValue> operands, const Vectors& mask);

  /// For a whole block in which each lane's rows are neighbours in memory. `offset` is the first
  /// row's, and the rows are as many as the lanes of a vector.
  std::vector<Vectors> loadColumns(const LinearStep& step, const LaneValue& offset);
  void storeColumns(const LinearStep& step, const LaneValue& offset, llvm::ArrayRef<Vectors> rows);

  /// For a whole row, in which each lane reads the next element in each of at least `count` rounds.
  Vectors loadRun(const LinearStep& step, const LaneValue& offset, llvm::Value* round,
                  llvm::Value* count);

private:
  struct Place {
    llvm::Value* array;
    LaneValue offset;
    llvm::Type* type;
    std::int64_t size;
    bool isOwn; ///< No other thread uses it, and it can be read in idle lanes too.
  };
  struct PrivateArray {
    std::uint64_t start;
    /// If not 0, every access has this size, and the lanes' elements are interleaved.
    std::int64_t elementSize;
  };

  llvm::Value* startOf(const Array& array);
  Place placeOf(const LinearStep& step, const LaneValue& offset, unsigned row);
  llvm::Value* addressOf(const Place& place, unsigned lane);
  Vectors addresses(const Place& place);
  llvm::Value* isContiguous(const Place& place);
  [[nodiscard]] bool hasMaskedMoves(const Place& place) const;

  Vectors loadContiguous(const Place& place, const Vectors& mask);
  Vectors loadStrided(const Place& place);
  Vectors gather(const Place& place, const Vectors& mask);
  void storeContiguous(const Place& place, const Vectors& values, const Vectors& mask);
  void stream(const Place& place, const Vectors& values);
  void scatter(const Place& place, const Vectors& values, const Vectors& mask);
  Vectors transposed(Vectors square);

  LaneBuilder& builder_;
  const LaneKernel& kernel_;
  llvm::Value* scratch_;
  std::uint64_t scratchBytes_ = 0;
  llvm::DenseMap<const Array*, PrivateArray> privates_;
  llvm::DenseMap<const Array*, llvm::Value*> starts_;
};

} // namespace kiln::translator
