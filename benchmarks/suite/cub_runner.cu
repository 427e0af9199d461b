#include "cuda_peers.hpp"
#include "cuda_runner.hpp"

#include <cub/device/device_histogram.cuh>

#include <cstdint>

namespace kiln::bench {
namespace {

class CubRunner final : public CudaRunner {
public:
  explicit CubRunner(const Problem& problem) : CudaRunner(problem) {
    enqueue(); // With no scratch memory, CUB only says how much it needs.
    scratch_ = allocateOnCuda(scratchBytes_);
    launch(1); // Loads the kernels.
  }

  [[nodiscard]] std::string arrangement() const override { return "HistogramEven"; }
  [[nodiscard]] bool clearsResults() const override { return true; }

private:
  void enqueue() override {
    constexpr int binCount = UINT8_MAX + 1;
    checkCuda(cub::DeviceHistogram::HistogramEven(scratch_.get(), scratchBytes_,
                                                  array<const std::uint8_t>(0), array<unsigned>(1),
                                                  binCount + 1, 0, binCount, problem().range[0]));
  }

  std::shared_ptr<void> scratch_;
  std::size_t scratchBytes_ = 0;
};

} // namespace

std::unique_ptr<Runner> makeCubRunner(const Problem& problem) {
  return std::make_unique<CubRunner>(problem);
}

} // namespace kiln::bench
