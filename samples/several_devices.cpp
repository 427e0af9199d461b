// several_devices [COUNT]: splits one range over every device, and runs the parts at once.
#include "sample.hpp"

#include <span>
#include <vector>

bool isPrime(int n) {
  for (int factor = 2; factor <= n / factor; ++factor) {
    if (n % factor == 0) return false;
  }
  return n >= 2;
}

/// It reaches only its own part of the results. Launches that wrote one container would take turns.
struct FindPrimes : kiln::Kernel {
  std::span<char> results;
  int first = 0;

  void run() override { results[getGlobalId() - first] = char(isPrime(getGlobalId())); }
};

int main(int argc, char** argv) try {
  const int count = argc > 1 ? sample::parseSize(argv[1], 1 << 30) : 2'000'000;
  std::vector<kiln::Device> devices = kiln::Device::all();
  // Built without the translator, a kernel has no code for OpenCL devices.
  const bool isTranslated = !FindPrimes().getSource().empty();
  std::erase_if(devices, [&](kiln::Device device) {
    return device == kiln::Device::sequential() || (device.isOpenCL() && !isTranslated);
  });

  std::vector<char> results(count);
  std::vector<FindPrimes> kernels(devices.size());
  std::vector<kiln::Event> events;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const kiln::Range part = kiln::Range::create(count).getPart(index, devices.size());
    FindPrimes& kernel = kernels[index];
    kernel.first = int(part.getOffset());
    kernel.results = std::span(results).subspan(kernel.first, part.getGlobalSize());
    events.push_back(kernel.setDevice(devices[index]).executeAsync(part));
  }
  for (kiln::Event& event : events) event.wait();

  std::vector<char> sieve(count, 1);
  for (int n = 0; n < count; ++n) {
    if (n < 2) sieve[n] = 0;
    for (long multiple = long(n) * n; sieve[n] != 0 && multiple < count; multiple += n)
      sieve[multiple] = 0;
  }
  for (const FindPrimes& kernel : kernels)
    sample::report("Primes from " + std::to_string(kernel.first), kernel, results == sieve);
} catch (const std::exception& error) {
  return sample::fail(error);
}
