// Loads and stores for one row of a block, each in the cheapest form that its addresses allow.
#pragma once

#include "cpu/lanes/array_places.hpp"

namespace kiln::translator {

class LaneMemory {
public:
  LaneMemory(LaneBuilder& builder, const LaneKernel& kernel, ArrayPlaces& places)
      : builder_(builder), kernel_(kernel), places_(places),
        masking_(builder.form().processor->masking) {}

  /// At least one lane is in `mask`.
  LaneValue load(const ir::Instruction& access, const LaneValue& offset, unsigned row,
                 const Vectors& mask);
  void store(const ir::Instruction& access, const LaneValue& offset, const LaneValue& value,
             unsigned row, const Vectors& mask);
  /// For every lane, at regular offsets.
  Vectors loadStrided(const Place& place);

private:
  Vectors addresses(const Place& place);
  llvm::Value* isContiguous(const Place& place);
  [[nodiscard]] bool hasMaskedMoves(const Place& place) const;

  Vectors loadContiguous(const Place& place, const Vectors& mask);
  llvm::Value* loadSmall(const Place& place, unsigned first, std::int64_t stride);
  Vectors gather(const Place& place, const Vectors& mask);
  void storeContiguous(const Place& place, const Vectors& values, const Vectors& mask);
  void stream(const Place& place, const Vectors& values);
  void scatter(const Place& place, const Vectors& values, const Vectors& mask);

  LaneBuilder& builder_;
  const LaneKernel& kernel_;
  ArrayPlaces& places_;
  Masking masking_;
};

} // namespace kiln::translator
