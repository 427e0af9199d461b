// clfft_filter [POWER]: a kernel makes a signal of 2^POWER points from two tones, clFFT transforms
// it where it lies, a kernel removes the higher tone, and clFFT transforms it back. Nothing is
// copied.
#include "sample.hpp"

#include <kiln/opencl.hpp>

#include <clFFT.h>

#include <cmath>
#include <complex>
#include <numbers>

using Point = std::complex<float>;

void check(clfftStatus status) {
  if (status != CLFFT_SUCCESS)
    throw std::runtime_error("clFFT failed with status " + std::to_string(status));
}

struct Library {
  Library() {
    clfftSetupData setup;
    check(clfftInitSetupData(&setup));
    check(clfftSetup(&setup));
  }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { clfftTeardown(); }
};

/// Transforms of one length, in place, on the default device.
class Fourier {
public:
  explicit Fourier(std::size_t length) {
    check(clfftCreateDefaultPlan(&plan_, kiln::opencl::getContext(device_), CLFFT_1D, &length));
  }
  Fourier(const Fourier&) = delete;
  Fourier& operator=(const Fourier&) = delete;
  ~Fourier() { clfftDestroyPlan(&plan_); }

  void transform(const kiln::Buffer<Point>& points, clfftDirection direction) const {
    const kiln::opencl::Loan loan = kiln::opencl::write(points);
    cl_mem memory = loan.get();
    cl_command_queue queue = kiln::opencl::getQueue(device_);
    check(clfftEnqueueTransform(plan_, direction, 1, &queue, 0, nullptr, nullptr, &memory, nullptr,
                                nullptr));
  }

private:
  Library library_;
  kiln::Device device_ = kiln::getDefaultDevice();
  clfftPlanHandle plan_ = 0;
};

Point tone(int cycles, int i, int n) {
  const auto phase = float(std::int64_t{cycles} * i % n) / float(n);
  return std::polar(1.0f, 2 * std::numbers::pi_v<float> * phase);
}

int main(int argc, char** argv) try {
  const int n = 1 << (argc > 1 ? sample::parseSize(argv[1], 24) : 16);
  const int low = n / 16, high = n - 1 - n / 4;
  sample::Stopwatch stopwatch;
  const Fourier fourier(n);
  const kiln::Buffer<Point> points(n);
  kiln::parallelFor(n, [=](int i) { points[i] = tone(low, i, n) + tone(high, i, n); });

  fourier.transform(points, CLFFT_FORWARD);
  auto lowPass = kiln::makeKernel([=](int cycles) {
    if (cycles >= n / 2) points[cycles] = 0;
  });
  lowPass.execute(n);
  fourier.transform(points, CLFFT_BACKWARD);
  stopwatch.stop();

  bool isCorrect = lowPass.getProfile().bytesToDevice == 0;
  for (int i = 0; const Point point : points.read())
    isCorrect &= std::abs(point - tone(low, i++, n)) < 1e-4f;
  stopwatch.report("A filter by clFFT", isCorrect);
} catch (const std::exception& error) {
  return sample::fail(error);
}
