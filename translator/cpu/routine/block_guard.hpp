// A guard's instructions for one block, with a branch round them for when no lane needs them:
//
//   if %inside                  mask = lanes & inside
//     %a = load @in %i     ->   if (any(mask)) a = masked_load(in + i, mask)
//   end
#pragma once

#include "cpu/routine/block_values.hpp"

namespace kiln::translator {

void buildGuard(BlockValues& values, ir::Ref guard);

} // namespace kiln::translator
