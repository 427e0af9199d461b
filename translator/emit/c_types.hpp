// How scalar types and constants are spelled in OpenCL C.
#pragma once

#include <llvm/IR/Constants.h>

#include <string>

namespace kiln::translator {

inline bool isBool(const llvm::Value& value) { return value.getType()->isIntegerTy(1); }

/// C computes with these as `int`, so each result is cast back.
inline bool isNarrow(const llvm::Value& value) {
  return value.getType()->isIntegerTy(8) || value.getType()->isIntegerTy(16);
}

/// Throws a `Refusal` for a type that a lowered function cannot have.
std::string typeName(const llvm::Type& type, bool isUnsigned);

/// A literal with exactly this value. Its C type is the type's own, or `int` for narrower ones.
std::string literal(const llvm::Constant& constant, bool isUnsigned);

} // namespace kiln::translator
