// Which inner loops of a perfect nest are worth trying as dimensions of the range.
#pragma once

#include "offload/canonical_loop.hpp"
#include "offload/data_sharing.hpp"

namespace kiln::translator::offload {

inline constexpr std::size_t mostDimensions = 3;
/// A shorter row is better left to one item.
inline constexpr std::int64_t shortestRow = 16;

/// Places in the nest, from the outside in.
using Levels = llvm::SmallVector<std::size_t, mostDimensions>;

/// A range with inner loops among its dimensions.
struct Widening {
  /// Empty if no inner loop is worth a try.
  Levels dimensions;
  /// The loops whose iterations are counted before the launch: the directive's, the other
  /// dimensions, and those between them that can be. If one has none, the bounds inside it mean
  /// nothing.
  Levels counted;
  /// An inner dimension has a bound in memory that an iteration could write.
  bool boundsMayChange = false;

  /// `declared` are the levels that the directive itself makes dimensions. The body must have no
  /// `omp atomic`.
  static Widening of(llvm::ArrayRef<CanonicalLoop> nest, const Levels& declared,
                     const Sharing& sharing, const Source& source);
};

} // namespace kiln::translator::offload
