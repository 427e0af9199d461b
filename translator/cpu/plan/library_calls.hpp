// Which operations the C library does for SIMD code.
#pragma once

#include "kernel_ir/operations.hpp"

namespace kiln::translator {

/// libm has it, and libmvec has no version for vectors, so it takes a call for each item.
inline bool callsScalarLibrary(ir::Op op) {
  using enum ir::Op;
  return llvm::is_contained(
      {Fdim, Fmod, Ilogb, Ldexp, Lgamma, Logb, Nextafter, Pown, Remainder, Tgamma}, op);
}

inline bool callsLibrary(ir::Op op) {
  return callsScalarLibrary(op) ||
         (describe(op).family == ir::Family::Inexact && op != ir::Op::Sqrt && op != ir::Op::Rsqrt);
}

} // namespace kiln::translator
