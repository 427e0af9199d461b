// What the managed heap costs the host: small allocations, and reading a result.
#include "common/turns.hpp"

#include <kiln/kiln.hpp>

#include <dlfcn.h>

#include <cstdlib>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <thread>

namespace kiln::bench {
namespace {

double secondsOf(const auto& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Each block is freed when the given number of others have been allocated.
void smallBlocks(benchmark::State& state) {
  const auto sideOf = [&](const char* name, void* (*allocate)(std::size_t),
                          void (*release)(void*)) {
    return Side{name, [&state, allocate, release] {
                  std::vector<void*> live(std::size_t(state.range(0)));
                  const double seconds = secondsOf([&] {
                    for (std::size_t step = 0; step < 1'000'000; ++step) {
                      void*& block = live[step & (live.size() - 1)];
                      release(block);
                      block = allocate(8 + (unsigned(step) * 2654435761U >> 24));
                      benchmark::DoNotOptimize(block);
                    }
                  });
                  for (void* block : live) release(block);
                  return Seconds{seconds};
                }};
  };
  void* const library = dlopen("libc.so.6", RTLD_LAZY);
  const Seconds medians = rotate(
      state, {sideOf("managed", std::malloc, std::free),
              sideOf("libc", reinterpret_cast<void* (*)(std::size_t)>(dlsym(library, "malloc")),
                     reinterpret_cast<void (*)(void*)>(dlsym(library, "free")))});
  state.counters["cost/libc"] = medians[0] / medians[1];
}
BENCHMARK(smallBlocks)->Arg(1)->Arg(64)->Arg(65536)->UseManualTime()->Iterations(21);

/// The given number of threads add up 256 MiB that a kernel has written, each its own part. `fresh`
/// has a block that the host has never touched, and `at_home` reads it a second time.
void readingAResult(benchmark::State& state) {
  constexpr std::size_t count = std::size_t{64} << 20;
  const auto read = [&](const unsigned* words, unsigned salt) {
    const auto threads = std::size_t(state.range(0));
    std::atomic<unsigned> total{0};
    const double seconds = secondsOf([&] {
      std::vector<std::jthread> readers;
      readers.reserve(threads);
      for (std::size_t part = 0; part < threads; ++part) {
        readers.emplace_back([&, first = words + count / threads * part] {
          total += std::reduce(first, first + count / threads);
        });
      }
    });
    if (total != unsigned(count * salt + count / 2 * (count - 1)))
      throw std::runtime_error("the result is wrong");
    return Seconds{seconds};
  };
  unsigned salt = 0;
  const auto writeAndRead = [&](unsigned* words) {
    parallelFor(count, [words, base = ++salt](unsigned i) { words[i] = base + i; });
    return read(words, salt);
  };
  std::vector<unsigned> kept(count);
  const Seconds medians =
      rotate(state, {{"kept", [&] { return writeAndRead(kept.data()); }},
                     {"at_home", [&] { return read(kept.data(), salt); }},
                     {"fresh", [&] {
                        // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would touch them
                        const Seconds time =
                            writeAndRead(std::make_unique_for_overwrite<unsigned[]>(count).get());
                        --salt;
                        return time;
                      }}});
  state.counters["GB/s"] = double(count * sizeof(unsigned)) / medians[0] / 1e9;
}
BENCHMARK(readingAResult)->Arg(1)->Arg(16)->UseManualTime()->Iterations(7);

} // namespace
} // namespace kiln::bench
