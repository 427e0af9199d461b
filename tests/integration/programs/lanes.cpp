// Says which code the thread pool ran. The kernel needs libmvec, which no link line names.
#include <kiln/kiln.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

int main() {
  std::vector<float> waves(5000);
  auto kernel = kiln::makeKernel([&](int i) { waves[i] = std::sin(float(i)); });
  const kiln::Profile profile =
      kernel.setDevice(kiln::Device::threadPool()).execute(5000).getProfile();
  bool isRight = true;
  for (int i = 0; i < 5000; ++i) isRight &= std::abs(waves[i] - std::sin(double(i))) < 1e-6;
  std::printf("%s, in %s\n", isRight ? "right" : "wrong",
              profile.instructionSet.empty() ? "the host compiler's code" : "lanes");
}
