// Kernel fusion: makes one kernel in which an item does its work of several launches in turn.
//
//   launch(n, b[i] = a[i] * 3 + step)               for (k = 0; k < count; ++k) {
//   launch(n, a[i] = b[i] % 9)               ->       b[i] = a[i] * 3 + (step + k * 1);
//   ... for step = 0, 1, 2 ...                        a[i] = b[i] % 9;
//                                                   }
//
// If the last part is a `reduce`, whose threads stand in for many items, the others' code goes
// where it turns to each item. The caller must have shown that no item depends on another's work.
#pragma once

#include "fuse/fusion_plan.hpp"

namespace kiln::detail::ir {

struct FusedKernel {
  /// What a parameter is given.
  struct Source {
    enum class Kind : std::uint8_t {
      Array,      ///< The body's array `index`.
      Word,       ///< What column `index` has in the first iteration.
      Step,       ///< How much that column grows in each.
      Iterations, ///< How many there are.
      Table,      ///< For each iteration, the `tableColumns` as 8 bytes each.
    };
    Kind kind;
    std::size_t index = 0;
  };

  Kernel code;
  std::vector<Source> sources = {};
  std::vector<std::size_t> tableColumns = {};
};

/// Takes and gives predicated form. With `seals`, no compiler can see through a stored value, and
/// so round it differently together with the next part's arithmetic. That is also done wherever a
/// part calls a function that a compiler could fold.
FusedKernel fuse(std::span<const Part> body, const FusionPlan& plan, bool seals);

} // namespace kiln::detail::ir
