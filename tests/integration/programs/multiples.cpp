// Prints four multiples of `scale`, and the kind of device that worked them out.
#include "scale.hpp"

#include <kiln/kiln.hpp>

#include <cstdio>
#include <vector>

int main() try {
  std::vector<int> multiples(4);
  auto kernel = kiln::makeKernel([&](int i) { multiples[i] = scale * (i + 1); });
  const kiln::Device device = kernel.execute(4).getProfile().device;
  for (const int multiple : multiples) std::printf("%d ", multiple);
  std::printf("on %s\n", device.isOpenCL() ? "opencl" : kiln::toString(device.getKind()));
} catch (const kiln::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
