#pragma once

#include "merge/linear_kernel.hpp"
#include "model/lowered_kernel.hpp"

#include <string>

namespace kiln::translator {

/// A variant's steps, or else why its items cannot run in lockstep.
struct Mergeable {
  LinearKernel steps;
  std::string obstacle;
};

/// Linearizes and analyses a variant, if it qualifies.
Mergeable analyseForMerging(const LoweredVariant& variant, bool usesGroups);

} // namespace kiln::translator
