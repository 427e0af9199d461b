#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Rewrites integers of any width but 1, 8, 16, 32 and 64 as one or more 64-bit words. Division and
/// conversion of more than one word must have become library calls already.
void legalizeIntegers(llvm::Function& function);

/// Whether it is a division or a conversion that `legalizeIntegers` cannot split into words.
bool isTooWideToLegalize(const llvm::Instruction& instruction);

} // namespace kiln::translator
