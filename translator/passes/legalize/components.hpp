// A vector as a list of scalars, which OpenCL calls its components. A scalar has one.
#pragma once

#include "model/ir.hpp"

namespace kiln::translator {

using Components = llvm::SmallVector<llvm::Value*, 8>;

inline Components componentsOf(Builder& builder, llvm::Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  if (!vector) return {value};
  Components components;
  for (unsigned component = 0; component < vector->getNumElements(); ++component)
    components.push_back(builder.CreateExtractElement(value, component));
  return components;
}

/// Components that are not given are zero.
inline llvm::Value* fromComponents(Builder& builder, llvm::Type* type,
                                   const Components& components) {
  if (!type->isVectorTy()) return components[0];
  llvm::Value* vector = llvm::Constant::getNullValue(type);
  for (const auto& [index, component] : llvm::enumerate(components))
    vector = builder.CreateInsertElement(vector, component, index);
  return vector;
}

} // namespace kiln::translator
