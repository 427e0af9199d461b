// What finding the bounds of raw pointers adds to a launch. The peer is the same kernel over spans.
// Both run on the calling thread, where a span needs no bounds, and nothing hides the difference.
#include "measure.hpp"

#include <span>

namespace kiln::bench {
namespace {

constexpr int side = 64;
constexpr int launchesPerTurn = 2000;

template <class In, class Out>
auto stencilOfRow(In in, Out out, const int& row) {
  return makeKernel([=, &row](int x) {
    if (x > 0 && x < side - 1)
      out[row * side + x] = in[row * side + x - 1] + in[row * side + x + 1];
  });
}

/// The arguments are how many different rows the launches go through, and whether their ranges
/// differ too.
void boundsOfAStencil(benchmark::State& state) {
  const std::vector<int> in(std::size_t{side} * side, 1);
  std::vector<int> out(in.size());
  const auto rows = int(state.range(0));
  int row = 0;
  auto raw = stencilOfRow(in.data(), out.data(), row);
  auto spans = stencilOfRow(std::span(in), std::span(out), row);
  const auto turnOf = [&](Kernel& kernel) {
    kernel.setDevice(Device::sequential());
    return [&] {
      for (int launch = 0; launch < launchesPerTurn; ++launch) {
        row = launch % rows;
        kernel.execute(side + (state.range(1) != 0 ? launch % 2 : 0));
      }
    };
  };
  const auto checkAndReset = [&] {
    const bool isRight = std::ranges::count(out, 2) == std::ptrdiff_t{rows} * (side - 2);
    std::ranges::fill(out, 0);
    return isRight;
  };
  race(state, {{"kiln", turnOf(raw), checkAndReset}, {"spans", turnOf(spans), checkAndReset}},
       launchesPerTurn);
}

BENCHMARK(boundsOfAStencil)
    ->Args({1, 0})
    ->Args({side, 0})
    ->Args({side, 1})
    ->Iterations(41)
    ->UseManualTime()
    ->Unit(benchmark::kMicrosecond);

} // namespace
} // namespace kiln::bench
