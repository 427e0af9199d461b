#include "turns.hpp"

namespace kiln::bench {

Seconds rotate(benchmark::State& state, const std::vector<Side>& sides) {
  std::vector<Seconds> all(sides.size());
  for ([[maybe_unused]] auto iteration : state) {
    for (std::size_t side = 0; side < sides.size(); ++side) {
      const Seconds seconds = sides[side].turn();
      all[side].insert(all[side].end(), seconds.begin(), seconds.end());
      if (side == 0) state.SetIterationTime(median(seconds));
    }
  }
  Seconds medians(sides.size());
  for (std::size_t side = 0; side < sides.size(); ++side) {
    medians[side] = median(all[side]);
    state.counters[sides[side].name + "_us"] = medians[side] * 1e6;
  }
  return medians;
}

} // namespace kiln::bench
