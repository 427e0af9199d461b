// A kernel's plain variant, rewritten for arrays that share a device buffer. One that starts inside
// the buffer gets a parameter for that. Those that are adjacent or in place become one array, so
// that neither `restrict` nor any pass takes their accesses for independent:
//
//   %1 = load f32 @in %0                 %a = add i64 %0 @in_start
//   store f32 @out %0 %1        ->       %1 = load f32 @out %a
//                                        store f32 @out %0 %1
//
// The result is a kernel in its own right, which is built, merged and fused like any other.
#pragma once

#include "plan/overlap.hpp"

namespace kiln::detail {

/// One whose plain variant can run in this packing, or null. It is the launch's own if that needs
/// no change, and otherwise has the same regions, and its arguments and then some more.
const KernelDescriptor* findSharingKernel(const Packing& packing, const HarmlessOverlap& overlap);

} // namespace kiln::detail
