#pragma once

#include <llvm/IR/Instruction.h>

namespace kiln::translator {

/// Whether it extends the sign of a narrow number that may have wrapped round, on the way to an
/// address. NVIDIA's compiler takes `a[(char)(i + 1)]` to follow `a[(char)i]`, so such a value has
/// to be concealed from it.
bool isWrappedIndex(const llvm::Instruction& instruction);

} // namespace kiln::translator
