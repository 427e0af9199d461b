#include "host_runner.hpp"
#include "openmp_peers.hpp"

#include <cstdint>

namespace kiln::bench {
namespace {

class ReductionRunner final : public HostRunner {
public:
  using HostRunner::HostRunner;

  [[nodiscard]] std::string arrangement() const override { return "static"; }

private:
  void launchAndWait() override {
    const auto* const values = reinterpret_cast<const std::uint8_t*>(arrays()[0]);
    auto* const bins = reinterpret_cast<unsigned*>(arrays()[1]);
    const int count = problem().range[0];
#pragma omp parallel for reduction(+ : bins[ : UINT8_MAX + 1])
    for (int i = 0; i < count; ++i) ++bins[values[i]];
  }
};

} // namespace

std::unique_ptr<Runner> makeReductionRunner(const Problem& problem) {
  return std::make_unique<ReductionRunner>(problem);
}

} // namespace kiln::bench
