#pragma once

#include "passes/simplify/simplifier.hpp"

namespace kiln::translator {

/// Computes the `long double` expressions that are constant, as those in <random> are.
void foldLongDouble(llvm::Function& function, Simplifier& simplifier);

} // namespace kiln::translator
