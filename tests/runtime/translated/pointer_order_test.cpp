// Built with SIMD code, whose addresses say nothing about how two arrays lie on the host.
#include "support/helpers.hpp"

#include <span>

namespace kiln::test {
namespace {

TEST(ThreadPool, PointersIntoTwoViewsOfOneArrayKeepTheirDistance) {
  const std::vector<int> whole(3000, 1);
  const std::span<const int> low(whole.data(), 1000), high(whole.data() + 2000, 1000);
  std::vector<std::ptrdiff_t> out(1000);
  auto kernel = makeKernel([&](int i) { out[i] = (&high[i] - &low[i]) + low[i] + high[i]; });
  kernel.setDevice(Device::threadPool()).execute(1000);
  EXPECT_THAT(out, Each(2002));
}

} // namespace
} // namespace kiln::test
