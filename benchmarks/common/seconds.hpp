#pragma once

#include <algorithm>
#include <vector>

namespace kiln::bench {

/// The time of each of several runs.
using Seconds = std::vector<double>;

inline double median(Seconds seconds) {
  std::sort(seconds.begin(), seconds.end());
  return seconds.at(seconds.size() / 2);
}

} // namespace kiln::bench
