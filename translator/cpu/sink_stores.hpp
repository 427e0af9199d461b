// Branches that end by storing to the same place share one store. In lanes each would otherwise
// have a mask, which is slow, and would keep the array from being streamed.
//
//   if (c) out[i] = a;        =>    value = c ? a : b;    // a phi
//   else   out[i] = b;              out[i] = value;
#pragma once

#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Takes and leaves a lowered function, and returns whether it changed.
bool sinkStores(llvm::Function& function);

} // namespace kiln::translator
