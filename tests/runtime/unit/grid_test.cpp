#include "opencl/grid.hpp"

#include <gmock/gmock.h>

#include <random>
#include <vector>

namespace kiln::detail {
namespace {

TEST(Grid, SlicesRunEachItemExactlyOnce) {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    const Sides size{1 + random() % 40, 1 + random() % 40, 1};
    const Grid grid(size, {1 + random() % 8, 1 + random() % 8, 1}, 13);
    std::vector<int> visits(size[0] * size[1]);
    for (std::size_t index = 0; index < grid.sliceCount(); ++index) {
      const auto [start, global, local] = grid.slice(index);
      ASSERT_EQ(global[0] % local[0] + global[1] % local[1], 0U);
      // As a kernel does, this guards the driver's ids against the whole range's size.
      for (std::size_t y = 0; y < std::min(global[1], size[1]); ++y) {
        for (std::size_t x = 0; x < std::min(global[0], size[0]); ++x) {
          ASSERT_LT(start[0] + x, size[0]);
          ++visits.at((start[1] + y) * size[0] + start[0] + x);
        }
      }
    }
    ASSERT_THAT(visits, testing::Each(1));
  }
}

} // namespace
} // namespace kiln::detail
