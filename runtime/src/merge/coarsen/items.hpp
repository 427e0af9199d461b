// The items of a block, and which of them share a value.
#pragma once

#include "ir/analysis/affine.hpp"
#include "ir/analysis/dependence.hpp"

#include <array>

namespace kiln::detail::ir {

/// A block's items along one dimension.
struct ItemAxis {
  struct Item {
    /// Counted from the range's first.
    Affine id;
    /// An item past the range's end repeats the earlier one at `standIn`, so that whatever it loads
    /// is there, and whatever it stores is what the other stores.
    Ref isReal = always;
    int standIn = 0;
    /// These are for a shape with a group.
    Affine localId = {};
    Affine groupId = {};
  };
  std::vector<Item> items;
};

using ItemPlace = std::array<int, 3>;

/// Numbers the sets of items that differ only outside the dimensions in which a value varies.
class ItemSets {
public:
  explicit ItemSets(const std::array<ItemAxis, 3>& axes) {
    for (std::size_t dim = 0; dim < 3; ++dim) extents_[dim] = int(axes[dim].items.size());
    for (Dimensions varies = 0; varies <= everyDimension; ++varies) {
      for (int z = 0; z < extent(2, varies); ++z) {
        for (int y = 0; y < extent(1, varies); ++y) {
          for (int x = 0; x < extent(0, varies); ++x) firsts_[varies].push_back({x, y, z});
        }
      }
    }
  }

  /// The first item of each set, in order.
  [[nodiscard]] const std::vector<ItemPlace>& firsts(Dimensions varies) const {
    return firsts_[varies];
  }
  [[nodiscard]] std::size_t setOf(const ItemPlace& item, Dimensions varies) const {
    int set = 0;
    for (std::size_t dim = 3; dim-- > 0;) {
      if (extent(dim, varies) > 1) set = set * extents_[dim] + item[dim];
    }
    return std::size_t(set);
  }

private:
  [[nodiscard]] int extent(std::size_t dim, Dimensions varies) const {
    return (varies >> dim & 1) != 0 ? extents_[dim] : 1;
  }

  std::array<int, 3> extents_{};
  std::array<std::vector<ItemPlace>, everyDimension + 1> firsts_;
};

} // namespace kiln::detail::ir
