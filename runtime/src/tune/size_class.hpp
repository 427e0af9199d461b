// Launches of about the same size share their measurements.
#pragma once

#include "opencl/grid.hpp"
#include "support/text.hpp"

#include <cmath>

namespace kiln::detail {

using SizeClass = std::array<int, 3>;

/// Rounded, so that sizes on either side of a power of two go together.
inline int roundedLogarithm(std::size_t size) { return int(std::lround(std::log2(double(size)))); }

inline SizeClass sizeClassOf(const Sides& size) {
  return {roundedLogarithm(size[0]), roundedLogarithm(size[1]), roundedLogarithm(size[2])};
}

inline std::string toText(const SizeClass& size) {
  return concat(size[0], " ", size[1], " ", size[2]);
}

} // namespace kiln::detail
