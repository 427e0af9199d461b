// kiln-self-test DEVICE: what `kiln-info --check` runs for each device. Each check compares kernels
// with plain C++, in an area where drivers have been seen to go wrong or differ most.
#include <kiln/detail/override_fuse.hpp>
#include <kiln/detail/override_merge.hpp>
#include <kiln/kiln.hpp>

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Words = std::vector<unsigned>;

/// A prime, so that the last group is not full.
constexpr int count = 10'007;

Words scrambled(int size) {
  Words words(size);
  for (int i = 0; i < size; ++i) words[i] = (unsigned(i) * 2654435761U >> 7U) % 1000;
  return words;
}

template <class T>
void expectAt(int index, T got, T wanted, double tolerance = 0) {
  if (got == wanted || std::abs(double(got) - double(wanted)) < tolerance) return;
  throw std::runtime_error("element " + std::to_string(index) + " is " + std::to_string(got) +
                           ", not " + std::to_string(wanted));
}

void expectEqual(const auto& got, const Words& wanted) {
  for (int i = 0; i < std::ssize(wanted); ++i) expectAt(i, got[i], wanted[i]);
}

template <class Function>
void compare(int size, Function function, double tolerance = 0) {
  std::vector<decltype(function(0))> results(size);
  kiln::parallelFor(size, [&](int i) { results[i] = function(i); });
  for (int i = 0; i < size; ++i) expectAt(i, results[i], function(i), tolerance);
}

void integers() {
  compare(count, [base = 0x7FFFFF00U](int i) { return std::int64_t{int(base + unsigned(i))}; });
  compare(count, [table = scrambled(256), factor = 0x9E3779B97F4A7C15U](int i) {
    return table[128 + std::int8_t(i + 1)] + factor * unsigned(i) / (table[i % 256] + 1);
  });
}

void longLoops() {
  compare(64, [rounds = 200'000](int i) {
    auto state = unsigned(i);
    for (int round = 0; round < rounds; ++round) state = (state ^ state >> 9U) * 77 + 1;
    return state;
  });
}

void floatingPoint() {
  const auto wave = [](auto x) { return std::sin(x) * std::exp(-x / 9) + std::sqrt(x) / (x + 1); };
  compare(count, [=](int i) { return wave(float(i) / 100); }, 1e-5);
  if (!kiln::getDefaultDevice().hasDouble()) return;
  compare(count, [=](int i) { return wave(i / 100.0); }, 1e-13);
  compare(count, [](int i) {
    const double x = (i % 2 == 0 ? 1e14 : -100) + i / 2 * 0.25; // NOLINT(*-integer-division)
    return std::rint(x) + 2 * std::round(x) + 4 * std::trunc(x) + 8 * std::ceil(x);
  });
}

void mergedItems() {
  constexpr int side = 67;
  const Words factor = scrambled(side * side);
  Words product(factor.size());
  const auto cell = [&](int x, int y) {
    unsigned sum = 0;
    for (int k = 0; k < side; ++k) sum += factor[y * side + k] * factor[k * side + x];
    return sum;
  };
  kiln::detail::overrideMerge("4x2,unroll=2");
  kiln::parallelFor(kiln::Range::create2D(side, side),
                    [&](int x, int y) { product[y * side + x] = cell(x, y); });
  kiln::detail::overrideMerge("off");
  for (int i = 0; i < side * side; ++i) expectAt(i, product[i], cell(i % side, i / side));
}

void groups() {
  constexpr int size = 64;
  const Words values = scrambled(size * 50);
  Words sums(values.size());
  const kiln::Local<unsigned> tile{size};
  kiln::parallelFor(kiln::Range::create(sums.size(), size), [&](int i) {
    tile[kiln::getLocalId()] = values[i];
    kiln::localBarrier();
    sums[i] = kiln::groupInclusiveScan(tile[size - 1 - kiln::getLocalId()]);
  });
  for (int i = 0; i < std::ssize(sums); ++i) {
    const auto end = values.begin() + (i - i % size + size);
    expectAt(i, sums[i], std::reduce(end - (i % size + 1), end));
  }
}

void atomics() {
  const Words values = scrambled(count);
  Words bins(16);
  Words wanted(bins.size());
  float total = 0;
  kiln::parallelFor(count, [&](int i) {
    kiln::atomicAdd(bins[values[i] % 16], 1U);
    kiln::atomicAdd(total, 0.5F);
  });
  for (const unsigned value : values) ++wanted[value % 16];
  expectEqual(bins, wanted);
  expectAt(0, total, count * 0.5F);
}

void algorithms() {
  Words values = scrambled(10 * count);
  Words wanted(values.size());
  Words sums(values.size());
  std::inclusive_scan(values.begin(), values.end(), wanted.begin());
  kiln::inclusiveScan(values, sums);
  expectEqual(sums, wanted);
  expectAt(0, kiln::reduce(values.size(), 0U, std::plus(), [&](int i) { return values[i]; }),
           wanted.back());
  wanted = values;
  std::ranges::sort(wanted);
  kiln::sort(values);
  expectEqual(values, wanted);
}

void queuedLaunches() {
  kiln::Buffer<unsigned> values(count);
  Words wanted(count);
  kiln::detail::overrideFuse("always");
  const kiln::Batch batch;
  for (unsigned step = 1; step <= 3; ++step) {
    values.write(100, 1)[0] = wanted[100] = step;
    kiln::parallelFor(count, [=](int i) { values[i] += unsigned(i) * step; });
    kiln::parallelFor(count, [=](int i) { values[i] *= 3; });
    for (unsigned i = 0; i < count; ++i) wanted[i] = (wanted[i] + i * step) * 3;
  }
  expectEqual(values.read(), wanted);
}

void failures() {
  std::vector<Words> rows(100, Words(3));
  rows[41].pop_back();
  try {
    kiln::parallelFor(rows.size(), [&](int i) { ++rows[i].at(2); });
  } catch (const kiln::KernelError& error) {
    if (std::string(error.what()).find("item 41") != std::string::npos) return;
    throw;
  }
  throw std::runtime_error("an index out of range was not reported");
}

bool passes(const char* name, void (*check)()) {
  constexpr unsigned patienceInSeconds = 120;
  alarm(patienceInSeconds);
  std::printf("   %-20s", name);
  std::fflush(stdout);
  try {
    kiln::detail::overrideMerge("off");
    kiln::detail::overrideFuse("off");
    check();
  } catch (const std::exception& error) {
    std::printf("FAILED: %s\n", error.what());
    return false;
  }
  std::puts("ok");
  return true;
}

} // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("it takes one device; run kiln-info --check");
  kiln::setDefaultDevice(kiln::Device::find(argv[1]));
  const auto outcomes = {passes("integers", integers),
                         passes("long loops", longLoops),
                         passes("floating point", floatingPoint),
                         passes("merged items", mergedItems),
                         passes("groups", groups),
                         passes("atomics", atomics),
                         passes("algorithms", algorithms),
                         passes("queued launches", queuedLaunches),
                         passes("failures", failures)};
  return std::ranges::count(outcomes, false) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "kiln-self-test: %s\n", error.what());
  return 2;
}
