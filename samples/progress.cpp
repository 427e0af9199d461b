// progress [PASSES]: watches a launch that would run for hours, and cancels it after so many
// passes.
#include "sample.hpp"

#include <algorithm>
#include <limits>
#include <thread>
#include <vector>

int main(int argc, char** argv) try {
  const int enough = argc > 1 ? sample::parseSize(argv[1], 1 << 30) : 5000;
  std::vector<int> counts(1 << 18);
  auto kernel = kiln::makeKernel([&](int i) { ++counts[i]; });

  // Any thread may ask for the pass, and cancel.
  std::jthread watcher([&](const std::stop_token& stop) {
    sample::ProgressBar bar(enough);
    while (!stop.stop_requested() && kernel.getCurrentPass() < enough) {
      bar.show(kernel.getCurrentPass());
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    kernel.cancel();
  });
  kernel.execute(counts.size(), std::numeric_limits<int>::max());
  watcher.join();

  // A cancelled launch stops between passes, so every item has run equally often.
  const int passes = kernel.getCurrentPass() + 1;
  sample::report("Progress and cancel", kernel,
                 std::ranges::count(counts, passes) == std::ssize(counts));
  std::printf("  stopped after %d passes\n", passes);
} catch (const std::exception& error) {
  return sample::fail(error);
}
