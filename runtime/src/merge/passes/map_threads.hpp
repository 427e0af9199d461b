// Says which blocks a thread runs. Usually that is the block with its own id. With strips, a warp's
// first runs lie side by side, then its second ones, and so on, so with two strips thread 33 starts
// at run 65. A shape that accumulates is launched with few groups, so each thread goes through the
// last dimension in a grid-stride loop.
#pragma once

#include "ir/builder.hpp"
#include "merge/block_shape.hpp"

#include <functional>

namespace kiln::detail::ir {

/// Gives a kernel that uses groups three more parameters, which count them. Facts about those can
/// then be declared as for any size.
void countGroups(Kernel& kernel);

/// For a coarsened kernel, whose ids are its blocks'. It takes out what `countGroups` added. Across
/// groups, a count that is not a constant must be a multiple of the block's side.
void mapThreads(Kernel& kernel, const BlockShape& shape);

/// `for (int i = first; i < end; i += step) body(i)`.
void addStridedLoop(Builder& builder, Ref first, Ref end, Ref step,
                    const std::function<void(Ref)>& body);

} // namespace kiln::detail::ir
