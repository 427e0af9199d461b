// Standard algorithms under a parallel policy. The call becomes one that can choose:
//
//   std::sort(par, a, b)   becomes   kilnCall<id>(weight, the original as a lambda, par, a, b)
//
// and `KilnAlgorithm<id>`, at the end of the unit, calls `std::sort(kiln::par, a, b)`.
#pragma once

#include "offload/source.hpp"

namespace kiln::translator::offload {

/// Whether it is a standard algorithm with any execution policy.
bool hasExecutionPolicy(const clang::CallExpr& call);
bool isParallel(const clang::CallExpr& call);

struct AlgorithmCall {
  /// The function's name and the opening parenthesis, and what takes their place.
  TokenRange callee;
  std::string replacement;
  std::string definition;
  /// The functions among its arguments, which its kernels' diagnostics may point to.
  std::vector<clang::SourceRange> functions;

  /// Throws if Kiln has no such algorithm, or the functions cannot be items.
  static AlgorithmCall of(const clang::CallExpr& call, std::uint64_t id, const Source& source);
};

} // namespace kiln::translator::offload
