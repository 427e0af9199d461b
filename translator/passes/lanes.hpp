// A vector as a list of scalars. A scalar has one lane.
#pragma once

#include "model/ir.hpp"

namespace kiln::translator {

using Lanes = llvm::SmallVector<llvm::Value*, 8>;

inline Lanes lanesOf(Builder& builder, llvm::Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  if (!vector) return {value};
  Lanes lanes;
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
    lanes.push_back(builder.CreateExtractElement(value, lane));
  return lanes;
}

/// Lanes that are not given are zero.
inline llvm::Value* fromLanes(Builder& builder, llvm::Type* type, const Lanes& lanes) {
  if (!type->isVectorTy()) return lanes[0];
  llvm::Value* vector = llvm::Constant::getNullValue(type);
  for (const auto& [index, lane] : llvm::enumerate(lanes))
    vector = builder.CreateInsertElement(vector, lane, index);
  return vector;
}

} // namespace kiln::translator
