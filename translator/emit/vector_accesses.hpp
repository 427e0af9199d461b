#pragma once

#include "model/lowered_kernel.hpp"

#include <llvm/ADT/DenseMap.h>

#include <deque>

namespace kiln::translator {

/// Loads, or stores, of neighbouring fields of one element, which are printed as one of an OpenCL
/// vector.
struct VectorAccess {
  /// Two or four, in the order of their fields.
  llvm::SmallVector<const llvm::Instruction*, 4> components;
  /// The one in whose place it happens: the first load, or the last store.
  const llvm::Instruction* anchor;
};

/// Finds them in arrays whose elements are aligned as the vector must be, such as those of
/// `float4`.
class VectorAccesses {
public:
  explicit VectorAccesses(const LoweredVariant& variant);

  /// Null unless the value is a component of one.
  [[nodiscard]] const VectorAccess* find(const llvm::Value& value) const {
    return byComponent_.lookup(&value);
  }

private:
  void search(llvm::BasicBlock& block, const Array& array);

  std::deque<VectorAccess> all_;
  llvm::DenseMap<const llvm::Value*, const VectorAccess*> byComponent_;
};

} // namespace kiln::translator
