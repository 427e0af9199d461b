#include "trial.hpp"

Trial::Trial(kiln::Device device, std::uint64_t seed, Scale scale)
    : device_(device), state_(seed), scale_(scale) {}

int Trial::number(int least, int most) {
  // SplitMix64, as <random> would slow down the build of each file of cases.
  std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return int(least + std::int64_t((bits >> 31) % std::uint64_t(std::int64_t{most} - least + 1)));
}

int Trial::multiple(int least, int most) {
  const int value = number(least, most);
  return value + (scale_.grain - value % scale_.grain) % scale_.grain;
}

int Trial::length() {
  if (scale_.isLarge) return number(24'000, 32'000);
  return scale_.isTiny ? number(1, 5) : multiple(130, 330);
}

std::pair<int, int> Trial::area() {
  if (scale_.isLarge) return {number(200, 300), number(80, 100)};
  if (scale_.isTiny) return {number(1, 5), number(1, 3)};
  const int width = multiple(33, 80);
  return {width, scale_.grain > 1 ? 4 * number(2, 3) : number(7, 13)};
}

std::array<int, 3> Trial::volume() {
  if (scale_.isLarge) return {number(60, 80), number(16, 20), number(16, 20)};
  if (scale_.isTiny) return {number(1, 5), number(1, 3), number(1, 3)};
  return {multiple(13, 32), scale_.grain > 1 ? 8 : number(5, 8), number(4, 7)};
}

void Trial::execute(kiln::Kernel& kernel, const kiln::Range& range) {
  try {
    kernel.setDevice(device_).execute(range, passes);
  } catch (const kiln::KernelError& error) {
    outcome.failure = error.what();
  }
  outcome.profile = kernel.getProfile();
  for (int dim = 0; dim < range.getDims(); ++dim) outcome.group[dim] = int(range.getLocalSize(dim));
}

std::vector<Case>& allCases() {
  static std::vector<Case> cases;
  return cases;
}
