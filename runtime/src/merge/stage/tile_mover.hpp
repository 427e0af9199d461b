// The code by which a group's threads move one tile between global and local memory. They take its
// runs in turn, in the order of their addresses, so a warp's accesses are coalesced whichever way
// the items go through the tile.
#pragma once

#include "ir/builder.hpp"
#include "merge/stage/tiles.hpp"

namespace kiln::detail::ir {

/// An `i64` for each axis.
using Coordinates = std::array<Ref, axisCount>;

/// The ids of a group's first item, and this iteration.
Coordinates firstOfGroup(Builder& builder, const BlockShape& shape, Ref iteration);
/// One of the source's values that a pattern relies on, as it would be at other coordinates.
Ref valueAt(const Kernel& source, Ref value, const Coordinates& place, Builder& builder);
Ref allHoldAt(const Kernel& source, const std::vector<Test>& tests, const Coordinates& place,
              Builder& builder);

class TileMover {
public:
  /// Adds the tile's array. It must be made outside any region.
  TileMover(const Kernel& source, const BlockShape& shape, Tile tile, Builder& builder);

  [[nodiscard]] const Tile& tile() const { return tile_; }

  /// Loads the thread's share, with `iteration` as the tile's first. What no item would load is 0.
  Refs fetch(Ref iteration, Ref mask);
  /// Stores that share in the buffer whose turn it is.
  void put(const Refs& values, Ref turn);
  /// For a tile of stores: writes the thread's share to global memory.
  void flush();

  /// One of the pattern's accesses, made to the tile. `iteration` counts from the tile's first.
  [[nodiscard]] Instruction redirected(Ref access, std::int64_t field, Ref iteration, Ref turn);

private:
  /// A field that the thread moves.
  struct Share {
    /// In the tile.
    Coordinates place;
    Ref field;
    /// An iteration that is made if and only if this one is.
    Ref testedIteration;
    /// False for a thread that has nothing left to move.
    Ref isInTile;
  };

  void addShares(std::int64_t firstRun, std::int64_t runs);
  Ref offsetInTile(const Coordinates& place, Ref field, Ref turn);
  Instruction inTile(Op op, const Share& share, Ref turn);
  Instruction inArray(const Share& share, Ref iteration, Ref mask);
  Ref number(std::int64_t value) { return builder_.constant(Type::I64, value); }
  Ref sum(Ref left, Ref right) { return builder_.add(Op::Add, Type::I64, {left, right}); }
  Ref scaledSum(Ref value, std::int64_t factor, Ref addend) {
    return builder_.add(Op::MultiplyAdd, Type::I64, {value, number(factor), addend});
  }

  const Kernel& source_;
  const BlockShape& shape_;
  Tile tile_;
  Builder& builder_;
  std::int32_t array_;
  std::vector<Share> shares_;
};

} // namespace kiln::detail::ir
