// In `reduce`, one work-item stands in for many of the user's, and says which with
// `kiln_builtin_become_item`. Both functions return whether they changed anything.
#pragma once

#include "model/refusal.hpp"

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Makes the global ids and sizes that are asked for after such a call those that it gave. The item
/// fails if one does not fit the type that is asked for. A use of groups in a kernel whose items
/// work alone is a fault.
bool redirectItems(llvm::Function& function, Faults& faults);

/// Does the same for the code that reports failures, which has been added since, and removes the
/// calls.
bool finishRedirectingItems(llvm::Function& function);

} // namespace kiln::translator
