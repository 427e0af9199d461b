#pragma once

#include <llvm/IR/GlobalVariable.h>

#include <string>
#include <vector>

namespace kiln::translator {

/// A constant global's initialiser, as bytes and the pointers among them.
struct ConstantData {
  struct Pointer {
    std::uint64_t position;
    llvm::GlobalValue* target;
    std::int64_t offset;
  };

  std::string bytes; ///< Zero where a pointer lies.
  std::vector<Pointer> pointers;

  static ConstantData of(llvm::GlobalVariable& global);
};

} // namespace kiln::translator
