// Prints each case's name, and its speed on the thread pool over that of the host compiler's code.
// It fails if their results differ.
#include "trial.hpp"

#include <kiln/detail/override_simd.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace {

using Seconds = std::chrono::duration<double>;

Outcome launch(const Case& timed, const char* simd) {
  kiln::detail::overrideSimd(simd);
  Trial trial(kiln::Device::threadPool(), 1, {.grain = 1, .isLarge = true});
  timed.body(trial);
  return std::move(trial.outcome);
}

/// The sides alternate, and each has its best time, as the machine may be busy.
double speedOf(const Case& timed) {
  constexpr int rounds = 15;
  while (launch(timed, "auto").profile.isTuning) continue;
  Seconds host = Seconds::max(), chosen = Seconds::max();
  for (int round = 0; round < rounds; ++round) {
    host = std::min<Seconds>(host, launch(timed, "off").profile.kernelTime);
    chosen = std::min<Seconds>(chosen, launch(timed, "auto").profile.kernelTime);
  }
  return host / chosen;
}

} // namespace

int main() {
  for (const Case& each : allCases()) {
    std::printf("%s %.3f\n", each.name.c_str(), speedOf(each));
    if (launch(each, "auto").arrays == launch(each, "off").arrays) continue;
    std::fprintf(stderr, "%s differs from the host compiler's code\n", each.name.c_str());
    return 1;
  }
}
