#pragma once

#include "merge/linear_kernel.hpp"

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Turns a lowered function's branches into masks, and its phis into selections. The function must
/// be reducible, and is not changed. The test for surplus items is left out.
///
/// A selection tests only the branches since its block's dominator. So a value that does not depend
/// on the item stays that way inside a region that only some items enter.
LinearKernel linearize(llvm::Function& function);

} // namespace kiln::translator
