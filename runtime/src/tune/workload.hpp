#pragma once

#include "merge/facts.hpp"
#include "opencl/grid.hpp"

namespace kiln::detail {

/// A launch, as far as the choice of a program depends on it.
struct Workload {
  const ClDevice& device;
  const ir::Kernel& kernel;
  const Facts& facts;
  Sides size;
  /// Of all its arrays.
  std::size_t bytes;
};

} // namespace kiln::detail
