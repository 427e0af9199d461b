// If-conversion: turns a lowered function's branches into masks, and its phis into selects, which
// gives the kernel IR's predicated form.
//
//   if (x > 0) y = a[x];          %c = slt 0 %x
//   else       y = 1;       ->    if %c;  %a = load @a %x;  end
//                                 %y = select %c %a 1
//
// A select tests only the branches since its basic block's dominator. So a value that does not
// depend on the item stays uniform inside a region that only some items enter.
#pragma once

#include "kernel_ir/instruction_builder.hpp"

namespace kiln::translator {

/// What is worked out for a loop, before it starts.
enum class LoopFacts : std::uint8_t {
  None,
  Count,
  CountOrLimit, ///< A loop that has no count gets the most that it can be.
};

/// The function must be reducible, and is not changed. The test for surplus items is left out.
void ifConvert(llvm::Function& function, InstructionBuilder& builder, LoopFacts facts);

} // namespace kiln::translator
