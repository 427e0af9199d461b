// Load and store vectorisation. Accesses with one base whose offsets fill an aligned stretch of up
// to 16 bytes become one access:
//
//   %0 = load f32 @in %base                   %w = load i32x2 @in %base
//   %1 = load f32 @in %base offset=4     ->   %0 = extract f32 %w offset=0
//                                             %1 = extract f32 %w offset=4
//
// A store is held back in the hope of neighbours, until its region ends or its item makes an access
// that it might overlap. Meanwhile a load of the same place takes its value.
#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// Dead loads should still be there, as they show which bytes of a written array are this thread's.
void widenAccesses(Kernel& kernel);

} // namespace kiln::detail::ir
