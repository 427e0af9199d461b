// The proof that the plain variant's IR is right for a launch whose arrays share a block. Wherever
// one array is written and another is accessed, the two accesses must be one of these:
//
//   apart       out[i] = in[n + i]     They have no byte in common.
//   adjacent    the same, with n = 5   Nor have they, but a widened load would take in the store.
//   in place    out[i] = 2 * in[i]     Only the item that stores a byte loads it, in the same
//                                      iteration and before the store, from an unwritten array.
//
// No load through one array then sees what its own pass stores through another. That still holds if
// it is made sooner, but in place it must not be made later, or again.
#pragma once

#include "plan/packing.hpp"

#include <optional>

namespace kiln::detail {

struct HarmlessOverlap {
  /// By region: the first of those that are adjacent to it or in place with it, directly or not.
  QuickVector<std::size_t> leaders;
  bool overwritesInput = false; ///< Some are in place.
};

/// The packing must be the plain variant's, with `Sharing::WhenOverlapping`.
std::optional<HarmlessOverlap> proveHarmless(const Packing& packing);

} // namespace kiln::detail
