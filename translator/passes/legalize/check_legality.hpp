#pragma once

#include "model/refusal.hpp"

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Adds a fault for every call, operation, type and variable that no device can have, and excises
/// it. Returns whether there was one.
bool checkLegality(llvm::Function& function, Faults& faults);

} // namespace kiln::translator
