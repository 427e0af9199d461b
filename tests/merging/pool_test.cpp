// The thread pool in an ordinary optimised build, where the translator chooses each kernel's code.
#include <kiln/detail/override_simd.hpp>
#include <kiln/kiln.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <climits>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace {

using kiln::Range;

/// Lets a result show whose code made it.
#ifdef KILN_TRANSLATING
constexpr int isTranslated = 1;
#else
constexpr int isTranslated = 0;
#endif

template <class F>
std::string_view run(const Range& range, F function) {
  auto kernel = kiln::makeKernel(function);
  return kernel.setDevice(kiln::Device::threadPool()).execute(range).getProfile().instructionSet;
}

template <class Action>
std::string failureOf(Action action) {
  try {
    action();
  } catch (const kiln::KernelError& error) {
    return error.what();
  }
  return "nothing was thrown";
}

template <class Action>
void inEachInstructionSet(Action action) {
  for (const char* set : {"baseline", "avx2", "avx512"}) {
    SCOPED_TRACE(set);
    if (kiln::detail::overrideSimd(set)) action();
  }
  kiln::detail::overrideSimd("auto");
}

TEST(Pool, GathersInUnevenLoopsRunAnItemAtATime) {
  constexpr int n = 3000;
  std::vector<int> starts{0}, columns, x(n), y(n), expected(n);
  std::iota(x.begin(), x.end(), -7);
  for (int row = 0; row < n; ++row) {
    for (int k = 0; k < row % 11; ++k) expected[row] += x[columns.emplace_back(row * k % n)];
    starts.push_back(int(columns.size()));
  }
  const std::string_view set = run(n, [&](int row) {
    for (int k = starts[row]; k < starts[row + 1]; ++k) y[row] += x[columns[k]];
  });
  EXPECT_EQ(set, "baseline");
  EXPECT_EQ(y, expected);
}

TEST(Pool, NestedContainersRunInLanesUnlessTheyOverlap) {
  constexpr int side = 700;
  using Grid = std::vector<std::vector<int>>;
  const auto add = [](const Grid& from, Grid& to) {
    return run(Range::create2D(side, side), [&](int x, int y) {
      to[y][x] += isTranslated;
      to[y][x] += from[y][x];
    });
  };
  Grid first(side, std::vector(side, 3)), second(side, std::vector(side, 10));
  EXPECT_NE(add(first, second), "");
  EXPECT_EQ(second, Grid(side, std::vector(side, 14)));
  EXPECT_EQ(add(first, first), "");
  EXPECT_EQ(first, Grid(side, std::vector(side, 6)));
}

TEST(Pool, ARowInAWrittenBufferIsAnOverlap) {
  constexpr int n = 50'000;
  const kiln::Buffer<int> buffer(n);
  const std::vector<int> other(n, 2);
  const auto add = [&](const std::vector<std::span<const int>>& rows) {
    return run(Range::create2D(n, 1), [&](int x, int y) {
      buffer[x] = 1;
      buffer[x] += rows[y][x];
    });
  };
  EXPECT_NE(add({other}), "");
  EXPECT_EQ(std::ranges::count(buffer.read(), 3), n);
  EXPECT_EQ(add({buffer.read()}), "");
  EXPECT_EQ(std::ranges::count(buffer.read(), 2), n);
}

TEST(Pool, CountingRunsAnItemAtATimeInEachThreadsOwnBins) {
  std::vector<std::uint8_t> keys(256 * 400);
  std::iota(keys.begin(), keys.end(), 0);
  std::vector<int> bins(256, 1);
  const auto count = [&](int i) { kiln::atomicAdd(bins[keys[i]], 1); };
  EXPECT_EQ(run(keys.size(), count), "baseline");
  EXPECT_EQ(bins, std::vector(256, 401));
}

/// Its multiplications fuse in some instruction sets, and it has lanes that may well lose.
TEST(Pool, TheRaceOfFormsEndsAndChangesNoBit) {
  constexpr int n = 40'000;
  std::vector<float> table(n), out(n);
  std::vector<int> keys(n);
  for (int i = 0; i < n; ++i) {
    table[i] = 1 / float(i + 3);
    keys[i] = i * 7 % n;
  }
  auto kernel = kiln::makeKernel([&](int i) {
    const float value = table[keys[i]];
    out[i] = ((value * value + 0.3f) * value + 0.7f) * value + 1.1f * table[i];
  });
  const kiln::Profile first = kernel.setDevice(kiln::Device::threadPool()).execute(n).getProfile();
  EXPECT_TRUE(first.isTuning);
  const std::vector<float> expected = out;
  for (int launch = 0; launch < 30; ++launch) {
    std::ranges::fill(out, 0);
    EXPECT_EQ(kernel.execute(n).getProfile().instructionSet, first.instructionSet);
    ASSERT_EQ(out, expected) << launch;
  }
  EXPECT_FALSE(kernel.getProfile().isTuning);
}

TEST(Pool, PassesTakeTurnsInTheRaceAndEachRunsOnce) {
  constexpr int n = 40'000, passes = 30;
  const std::vector<unsigned> table(n, 3), keys(n, 7);
  std::vector<unsigned> out(n);
  auto kernel = kiln::makeKernel([&](int i) {
    out[i] = (out[i] * table[keys[i]] + unsigned(kiln::getPassId())) % (keys[i] + 1000);
  });
  kernel.setDevice(kiln::Device::threadPool());
  EXPECT_TRUE(kernel.execute(n).getProfile().isTuning);
  EXPECT_FALSE(kernel.execute(n, passes).getProfile().isTuning);
  unsigned expected = 0;
  for (unsigned pass = 0; pass < passes; ++pass) expected = (expected * 3 + pass) % 1007;
  EXPECT_EQ(out, std::vector(n, expected));
}

TEST(Pool, FormsThatRoundDifferentlyNeverRace) {
  constexpr int n = 40'000;
  std::vector<float> table(n, 1), out(n);
  const std::vector<int> keys(n);
  auto kernel = kiln::makeKernel([&](int i) {
    for (int k = 0; k < 4; ++k) out[i] += table[keys[keys[i] + k]];
    out[i] = std::exp(out[i]);
  });
  EXPECT_FALSE(kernel.setDevice(kiln::Device::threadPool()).execute(n).getProfile().isTuning);
  EXPECT_NE(kernel.getProfile().instructionSet, "");
}

TEST(Pool, BarriersAreLoopsEvenWhereLanesAreNot) {
  constexpr int group = 24, n = 5 * group;
  const kiln::Local<int> shared{group};
  std::atomic<int> total{0};
  std::vector<int> out(n);
  const std::string_view set = run(Range::create(n, group), [&](int i) {
    int own[3] = {i, 2 * i, 3 * i};
    shared[kiln::getLocalId()] = i;
    kiln::localBarrier();
    own[i % 3] = shared[group - 1 - kiln::getLocalId()];
    total += own[i % 3];
    kiln::localBarrier();
    out[i] = own[0] + own[1] + own[2];
  });
  EXPECT_EQ(set, "baseline");
  EXPECT_EQ(total, n * (n - 1) / 2);
  for (int i = 0; i < n; ++i)
    ASSERT_EQ(out[i], (5 - i % 3) * i + i / group * group + group - 1 - i % group) << i;
}

TEST(Pool, AFailureHasTheExceptionsOwnText) {
  std::vector<int> in(5000, 1), out(in.size());
  in[4321] = -9;
  const std::string message = failureOf([&] {
    run(in.size(), [&](int i) {
      if (in[i] < 0) throw std::runtime_error("found " + std::to_string(in[i]));
      out[i] = in[i];
    });
  });
  EXPECT_NE(message.find("item 4321: threw std::runtime_error ("), std::string::npos) << message;
  EXPECT_TRUE(message.ends_with("): found -9")) << message;
}

TEST(Pool, AnItemThatChangedItsInputDoesNotRunAgain) {
  std::vector<int> counts(5000);
  const std::string message = failureOf([&] {
    run(counts.size(), [&](int i) {
      ++counts[i];
      if (i == 77) throw std::runtime_error(std::to_string(counts[i]));
    });
  });
  EXPECT_NE(message.find("item 77: threw std::runtime_error ("), std::string::npos) << message;
  EXPECT_EQ(counts[77], 1);
}

TEST(Pool, ReduceTakesEachItemOnceInLanes) {
  const auto check = [](const Range& range) {
    const int width = int(range.getGlobalSize(0)), height = int(range.getGlobalSize(1));
    std::vector<int> visits(range.getItemCount());
    const std::int64_t total =
        kiln::reduce(kiln::Device::threadPool(), range.withOffset(-3, 5, 1), std::int64_t{7},
                     std::plus<>(), [&](int x, int y, int z) {
                       const int place = ((z - 1) * height + y - 5) * width + x + 3;
                       visits[place] += 1 + isTranslated;
                       return place;
                     });
    EXPECT_EQ(total, 7 + range.getItemCount() * (range.getItemCount() - 1) / 2);
    EXPECT_EQ(visits, std::vector(visits.size(), 2));
  };
  inEachInstructionSet([&] {
    check(Range::create3D(100'003, 1, 1));
    check(Range::create3D(64, 1500, 1));
    check(Range::create3D(131, 37, 29));
  });
}

TEST(Pool, ReduceInLanesNeedsNoIdentityAndNamesAFailingItem) {
  std::vector<int> values(70'001);
  std::iota(values.begin(), values.end(), 1000);
  const auto least = [&](int count) {
    return kiln::reduce(
        kiln::Device::threadPool(), count, 1 << 30, [](int a, int b) { return a < b ? a : b; },
        [&](int i) { return values.at(i) + isTranslated; });
  };
  inEachInstructionSet([&] {
    EXPECT_EQ(least(70'001), 1001);
    const std::string message = failureOf([&] { least(70'002); });
    EXPECT_NE(message.find("item 70001: threw std::out_of_range"), std::string::npos) << message;
  });
}

TEST(Pool, ScansRunInTranslatedCode) {
  const std::vector<int> zeros(100'003);
  std::vector<int> counts(zeros.size()), want(zeros.size());
  // Each value counts the operations that made it.
  const auto add = [](int a, int b) { return a + b + isTranslated; };
  std::iota(want.begin(), want.end(), 0);
  kiln::inclusiveScan(kiln::Device::threadPool(), zeros, counts, add);
  EXPECT_EQ(counts, want);
  std::iota(want.begin(), want.end(), 5);
  kiln::exclusiveScan(kiln::Device::threadPool(), zeros, counts, 5, add);
  EXPECT_EQ(counts, want);
}

TEST(Pool, NestedAndConcurrentLaunchesKeepTheirOwnScratch) {
  const auto countsAreRight = [](int salt) {
    std::vector<int> bins(16);
    const std::string_view set = run(16 * 2048, [&](int i) {
      int own[4] = {};
      own[i % 4] = salt;
      kiln::atomicAdd(bins[i % 16], own[i / 16 % 4]);
    });
    return !set.empty() && bins == std::vector(16, 512 * salt);
  };
  std::atomic<int> right{0};
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads)
    thread = std::jthread(
        [&] { run(20, [&](int i) KILN_HOST_ONLY { right += int(countsAreRight(i)); }); });
  threads.clear();
  EXPECT_EQ(right, 60);
}

/// Until it ends, this thread has whatever floating-point environment the test sets.
struct TemporaryMode {
  TemporaryMode() { std::feclearexcept(FE_ALL_EXCEPT); }
  TemporaryMode(const TemporaryMode&) = delete;
  TemporaryMode& operator=(const TemporaryMode&) = delete;
  ~TemporaryMode() { std::fesetenv(FE_DFL_ENV); }
};

TEST(Pool, IdleLanesNeitherTrapNorRaiseFlags) {
  constexpr int serious = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;
  std::vector<float> in(50'001), out(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = float(i % 3) - 1;
  const auto guarded = [&](int i) {
    if (in[i] > 0) out[i] = 1 / in[i] + std::sqrt(in[i]) + std::log(in[i]);
  };
  const auto sum = [&] {
    return kiln::reduce(kiln::Device::threadPool(), in.size(), 0.0f, std::plus<>(),
                        [&](int i) { return in[i] != 0 ? 1 / in[i] : 1; });
  };
  inEachInstructionSet([&] {
    const TemporaryMode mode;
    EXPECT_NE(run(in.size(), guarded), "");
    EXPECT_EQ(std::fetestexcept(serious), 0);
    std::ranges::fill(out, 0);
    feenableexcept(serious);
    run(in.size(), guarded);
    EXPECT_EQ(std::ranges::count(out, 2), 16'667);
    EXPECT_EQ(sum(), 16'667);
  });
}

TEST(Pool, IdleLanesDivideNoIntegerByZero) {
  std::vector<std::int64_t> divisors(5001), out(divisors.size());
  for (std::size_t i = 0; i < divisors.size(); ++i) divisors[i] = std::int64_t(i % 3) - 1;
  int zero = 0;
  inEachInstructionSet([&] {
    const std::string_view set = run(out.size(), [&](int i) {
      const std::int64_t divisor = divisors[i];
      if (divisor > 0) out[i] = INT64_MIN / divisor - INT_MIN / int(divisor);
      if (divisor > 1) out[i] = 7 / zero + i % zero;
      for (int step = 0; step < 40; ++step) out[i] ^= std::int64_t{step} * 3;
    });
    EXPECT_NE(set, "");
  });
  std::int64_t expected = INT64_MIN - INT_MIN;
  for (int step = 0; step < 40; ++step) expected ^= std::int64_t{step} * 3;
  EXPECT_EQ(out[5000], expected);
}

TEST(Pool, EveryItemRoundsAsItsLauncherDoes) {
  std::vector<float> in(1 << 20, 1), out(in.size());
  const auto third = [&](int i) { out[i] = in[i] / 3; };
  {
    const TemporaryMode mode;
    std::fesetround(FE_DOWNWARD);
    run(in.size(), third);
  }
  EXPECT_EQ(std::ranges::count(out, 0x1.555554p-2f), std::ssize(out));
  EXPECT_NE(run(in.size(), third), "");
  EXPECT_EQ(std::ranges::count(out, 0x1.555556p-2f), std::ssize(out));
}

#ifdef __x86_64__
TEST(Pool, LanesFlushToZeroIfTheLauncherDoes) {
  std::vector<float> in(1 << 20, 0x1p-126f), out(in.size());
  const auto half = [&](int i) { out[i] = in[i] / 2; };
  {
    const TemporaryMode mode;
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    EXPECT_NE(run(in.size(), half), "");
  }
  EXPECT_EQ(std::ranges::count(out, 0), std::ssize(out));
  run(in.size(), half);
  EXPECT_EQ(std::ranges::count(out, 0x1p-127f), std::ssize(out));
}
#endif

TEST(Pool, AnIdlePoolSleeps) {
  run(64, [](int) KILN_HOST_ONLY {});
  const auto isAwake = [](const std::filesystem::directory_entry& thread) {
    std::string status;
    std::getline(std::ifstream(thread.path() / "stat"), status);
    return status.find("(kiln-worker) R") != std::string::npos;
  };
  const auto anyIsAwake = [&] {
    return std::ranges::any_of(std::filesystem::directory_iterator("/proc/self/task"), isAwake);
  };
  for (int tries = 0; tries < 3000 && anyIsAwake(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  EXPECT_FALSE(anyIsAwake());
}

TEST(PoolChecks, ABroadcastFromNoItemFails) {
  std::vector<int> out(16);
  const auto broadcast = [&](int from) {
    run(Range::create(16, 8), [&](int i) { out[i] = kiln::groupBroadcast(i, from); });
  };
  broadcast(7);
  EXPECT_EQ(out[8], 15);
  const std::string message = failureOf([&] { broadcast(8); });
  EXPECT_NE(message.find("used an index that is out of range"), std::string::npos) << message;
}

TEST(PoolChecks, AKernelThatIsNotCheckedSaysSo) {
  std::vector<std::vector<int>> rows(4, std::vector<int>(1));
  testing::internal::CaptureStderr();
  run(4, [&](int i) { rows[i][0] = i; });
  const std::string warning = testing::internal::GetCapturedStderr();
  EXPECT_NE(warning.find("KILN_CHECK=1 does not check"), std::string::npos) << warning;
  EXPECT_EQ(rows[3][0], 3);
}

TEST(PoolChecks, NorIsAHostOnlyKernel) {
  testing::internal::CaptureStderr();
  run(4, [](int) KILN_HOST_ONLY {});
  const std::string warning = testing::internal::GetCapturedStderr();
  EXPECT_NE(warning.find("it is KILN_HOST_ONLY"), std::string::npos) << warning;
}

} // namespace
