// Tells LLVM what the plain variant is promised: that no array overlaps one that is written.
#pragma once

#include "model/lowered_kernel.hpp"

namespace kiln::translator {

class AliasScopes {
public:
  explicit AliasScopes(const LoweredVariant& variant);

  /// `access` is a load or a store of `array`.
  void mark(llvm::Instruction& access, const Array& array) const;

private:
  struct Scopes {
    llvm::MDNode* own;
    llvm::MDNode* others;
  };

  llvm::DenseMap<const Array*, Scopes> scopes_;
};

} // namespace kiln::translator
