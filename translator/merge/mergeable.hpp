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

/// The same for a back end that serves groups itself. Barriers and the queries about a group are
/// `Expression` steps, and `varies` takes no account of them.
Mergeable analyseForLockstep(const LoweredVariant& variant, unsigned mostInstructions);

bool isBarrier(const llvm::Value& value);

inline bool isReport(const Array& array) {
  return array.space == Space::Global && array.region < 0;
}

} // namespace kiln::translator
