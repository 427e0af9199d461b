// How a merge of two sorted runs is cut into pieces that can be merged apart. A binary search finds
// the *split* for a place in the output: where the left run has got to by then.
//
//   left: 1 4 6 9    right: 2 3 7 8    output: 1 2 3 4 | 6 7 8 9
//
// The split for place 4 is 2, so the pieces are (1 4, 2 3) and (6 9, 7 8).
#pragma once

#include <kiln/detail/shapes.hpp>
#include <kiln/detail/user_code.hpp>

namespace kiln::detail {

/// What one stretch of the output is merged from.
template <class Index>
struct MergePiece {
  Index left, leftEnd, right, rightEnd;

  /// Under a comparison that is no strict order, splits may go backwards, and the pieces would then
  /// lose some elements and repeat others. If all are sound, each element is in exactly one.
  [[nodiscard]] bool isSound() const { return left <= leftEnd && right <= rightEnd; }
};

/// Two neighbouring runs, whose output has the same places.
template <class Index>
struct RunPair {
  Index begin, middle, end;

  /// Runs of `width`, cut short at `limit`.
  static RunPair at(Index start, Index width, Index limit) {
    return {lesserOf(start, limit), lesserOf<Index>(start + width, limit),
            lesserOf<Index>(start + 2 * width, limit)};
  }

  /// Of equal keys, the left run's go first.
  template <class SortKey, class Less>
  Index split(SortKey* keys, Index place, Less& less) const {
    Index low = place - lesserOf<Index>(place - begin, end - middle);
    Index high = lesserOf(place, middle);
    while (low < high) {
      const Index left = low + (high - low) / 2;
      if (detail::holds(less, keys[middle + (place - left) - 1], keys[left])) {
        high = left;
      } else {
        low = left + 1;
      }
    }
    return low;
  }

  /// The piece for the places from `first` to `last`. `splits` has the split for `first`, and then
  /// that for `last` unless the runs end there.
  MergePiece<Index> piece(Index first, Index last, const Index* splits) const {
    const Index left = splits[0];
    const Index leftEnd = last == end ? middle : splits[1];
    return {left, leftEnd, middle + (first - left), middle + (last - leftEnd)};
  }
};

} // namespace kiln::detail
