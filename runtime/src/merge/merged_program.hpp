// The pipeline that makes an OpenCL C program in which each thread runs a block of a kernel's
// items.
//
// It takes the plain variant's arguments and has its entry's name. It is launched with at least
// `BlockShape::threadsFor` threads in each dimension, in groups of any size. One that accumulates
// may have fewer in the kernel's last dimension, and then each runs several blocks. One whose shape
// has a group takes exactly that many, in groups of `BlockShape::threads`.
#pragma once

#include "merge/block_shape.hpp"
#include "merge/effort.hpp"
#include "merge/facts.hpp"
#include "merge/fit_shape.hpp"

#include <functional>

namespace kiln::detail {

/// Is told of each pass, and what it made.
using PassTrace = std::function<void(std::string_view pass, const ir::Kernel&)>;

/// A descriptor's kernel, made ready for the functions below.
ir::Kernel readForMerging(std::string_view text);

/// These take a fitted shape, and give nothing if the program would be too large.
std::optional<Effort> estimateMerged(const ir::Kernel& kernel, const BlockShape& shape,
                                     const Facts& facts);
std::optional<std::string> writeMerged(const ir::Kernel& kernel, const BlockShape& shape,
                                       const Facts& facts, std::size_t mostLocalBytes);

/// The passes alone, for a kernel in which the facts have been declared.
std::optional<ir::Kernel> merge(ir::Kernel kernel, const BlockShape& shape,
                                const PassTrace& trace = {});

} // namespace kiln::detail
