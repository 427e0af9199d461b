// A compiler may work out `sin` of a constant more exactly than the device would. So that a merged
// program gives the plain one's bits, no such function may be seen to have a constant operand only
// because of specialising or unrolling:
//
//   %1 = sitofp f32 %n               %1 = sitofp f32 %n
//   %2 = sin f32 %1            ->    %2 = opaque f32 %1
//                                    %3 = sin f32 %2
#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// For predicated form, before anything else: hides every operand of an inexact function that a
/// compiler could not work out in the kernel as it is.
void hideOperands(Kernel& kernel);

/// After coarsening: bypasses each `Opaque` whose operand has not become foldable after all.
void exposeOperands(Kernel& kernel);

} // namespace kiln::detail::ir
