// Arrays such as a histogram's, which a kernel only updates with one integer atomic whose order
// does not matter and whose result it does not use. Some of the items may then update a copy of
// their own, and apply it to the array at the end.
#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

struct Accumulation {
  Op update;
  Type type;
  /// What leaves a value as it is, and so what a copy starts as.
  std::int64_t identity;

  friend bool operator==(const Accumulation&, const Accumulation&) = default;
};

/// By array. Only one in global memory has any.
std::vector<std::optional<Accumulation>> findAccumulations(const Kernel& kernel);

} // namespace kiln::detail::ir
