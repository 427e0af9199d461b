// Writes an OpenCL C program in which each thread runs a block of a kernel's items.
//
// It takes the plain variant's arguments and has its entry's name. It is launched with at least
// `BlockShape::threadsFor` threads in each dimension, in groups of any size. One that accumulates
// may have fewer in the kernel's last dimension, and then each runs several blocks.
#pragma once

#include "merge/block_shape.hpp"
#include "merge/effort.hpp"
#include "merge/facts.hpp"

namespace kiln::detail {

/// Whether a group could keep its own copy of some array that the kernel only updates atomically.
bool canAccumulate(const KernelDescriptor& kernel, const Facts& facts);

/// The shape without what means nothing for this kernel.
BlockShape fitShape(const KernelDescriptor& kernel, const Facts& facts, BlockShape shape);

/// These take a fitted shape, and give nothing if the program would be too large.
std::optional<Effort> estimateMerged(const KernelDescriptor& kernel, const BlockShape& shape,
                                     const Facts& facts);
std::optional<std::string> writeMerged(const KernelDescriptor& kernel, const BlockShape& shape,
                                       const Facts& facts);

} // namespace kiln::detail
