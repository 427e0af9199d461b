// Thread coarsening: makes a kernel in which each thread runs a block of neighbouring items. With
// two items in x, and a column of a matrix to scale,
//
//   %x = get_global_id dim=0            %b = get_global_id dim=0      ; now the block's index
//   %s = load @scales[y]                %s = load @scales[y]          ; once: it does not vary in x
//   %v = load @data[4 * %x]       ->    %v0 = load @data[8 * %b]      item=0
//                                       %v1 = load @data[8 * %b + 4]  item=1
//   store @data[4 * %x], %v * %s        store ... item=0, store ... item=1
//
// Each instruction is evaluated once for each set of items that share its value, and integers are
// kept in affine form, so addresses come out as one base and constant offsets. Loops with a known
// count are unrolled on the way, as that is where more loads prove to be neighbours.
#pragma once

#include "ir/builder.hpp"
#include "merge/block_shape.hpp"

namespace kiln::detail::ir {

enum class Path : std::uint8_t {
  Interior, ///< For a block that lies wholly in the range. It may end with `Assume`s.
  Edge,     ///< For any block whose first item is in the range.
};

/// The kernel must be in predicated form. In the result, `blockId` times `BlockShape::run` is the
/// block's first item, or across groups its first group. Nothing if it would be too large.
///
/// If the shape has a group, the items run in lockstep from barrier to barrier, and only tests that
/// a whole group agrees on are assumed. Across groups, an array in local memory is copied for each
/// group, but groups that would fill it alike share one: that is how a multiply's tiles are reused.
std::optional<Kernel> coarsen(const Kernel& kernel, const BlockShape& shape, Path path);

Ref blockId(Builder& builder, const BlockShape& shape, std::size_t dim,
            std::optional<Range> range = {});
/// The parameter with the size of a dimension, as an `i32`.
Ref launchSize(Builder& builder, std::size_t dim);
/// Whether an id is below that size.
Ref isInRange(Builder& builder, std::size_t dim, Ref id);
/// Whether that size is known to be a multiple of `divisor`.
bool isSizeMultipleOf(const Interface& kernel, std::size_t dim, std::int64_t divisor);

} // namespace kiln::detail::ir
