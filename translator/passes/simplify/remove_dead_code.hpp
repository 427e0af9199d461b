#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Removes every value that no effect or branch depends on, cycles of phis too. LLVM's ADCE would
/// also remove branches, but takes quadratic time on a long chain of them.
void removeDeadCode(llvm::Function& function);

} // namespace kiln::translator
