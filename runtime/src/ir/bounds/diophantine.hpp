// The bounded Diophantine equation behind every test of whether two accesses meet. It is solved by
// search from the longest stride down. In a row-major layout each stride leaves one or two choices.
#pragma once

#include <cstdint>
#include <span>

namespace kiln::detail::ir {

/// `stride`, which is positive, times a whole number from `least` to `most`.
struct Unknown {
  std::int64_t stride;
  std::int64_t least;
  std::int64_t most;
  bool isDistance; ///< Between two items or iterations.
};

/// Whether their sum may lie from `least` to `most`; yes if the search is long. With
/// `needsDistance`, some distance must not be 0. It sorts the unknowns.
bool maySumTo(std::span<Unknown> unknowns, std::int64_t least, std::int64_t most,
              bool needsDistance);

} // namespace kiln::detail::ir
