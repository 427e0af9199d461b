#include <kiln/kiln.hpp>

#include <cstdio>
#include <memory>
#include <vector>

extern "C" void runSteps() {
  constexpr int count = 100'000;
  std::vector<int> totals(count), indices(count, 2);
  const auto table = std::make_unique<int[]>(3); // NOLINT(*-avoid-c-arrays)
  table[2] = 5;
  auto add = kiln::makeKernel([&](int i) { ++totals[i]; });
  add.execute(count).execute(count);
  const bool isResident = add.getProfile().bytesToDevice == 0;
  auto gather = kiln::makeKernel([&](int i) { totals[i] += table[indices[i]]; });
  const bool isOnDevice = gather.execute(count).getProfile().device.isOpenCL();
  std::printf("%d, %s, gathered on the %s\n", totals.back(), isResident ? "resident" : "copied",
              isOnDevice ? "device" : "host");
}
