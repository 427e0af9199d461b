// What a `Batch` promises, and which launches are fused. They run on the default device, and on the
// pool they need `KILN_SIMD` to name a set, as their ranges are small.
#include "fusing.hpp"
#include "support/helpers.hpp"

#include <cmath>
#include <functional>
#include <thread>

namespace kiln::test {
namespace {

constexpr int count = 300;

template <class Work>
std::size_t fused(const Work& work) {
  return fusedIn("always", work);
}

TEST(Batch, TheCallerMayChangeWhatALaunchRead) {
  const Buffer<int> total(count);
  int amount = 1;
  auto extra = std::make_unique<std::vector<int>>(count, 100);
  const std::vector<int>& values = *extra;
  fused([&] {
    {
      auto add = makeKernel([&](int i) { total[i] += amount + values[i]; });
      add.execute(count);
      amount = 20;
      extra->assign(count, 3000);
      add.execute(count);
      extra->assign(count, 100);
      add.execute(count);
    }
    amount = 0;
    extra.reset();
  });
  EXPECT_THAT(contents(total), Each(3241));
}

TEST(Batch, HostAccessesKeepTheirPlaceInTheOrder) {
  const Buffer<int> total(count);
  const auto increment = [=](int i) { ++total[i]; };
  fused([&] {
    parallelFor(count, increment);
    EXPECT_EQ(total.read(5, 1)[0], 1);
    parallelFor(count, increment);
    total.write(5, 1)[0] = 0;
    parallelFor(count, increment);
    std::thread([&] { EXPECT_THAT(total.read(5, 2), ElementsAre(1, 3)); }).join();
    parallelFor(count, increment);
    total.fill(2);
    parallelFor(count, increment);
    const Buffer<int> copy = total.clone();
    parallelFor(count, increment);
    ++total[0];
    parallelFor(count, increment);
    EXPECT_THAT(contents(copy), Each(3));
    EXPECT_THAT(total.read(0, 2), ElementsAre(6, 5));
  });
}

TEST(Batch, ALaunchThatLeavesSomethingOnTheHostIsComplete) {
  const Buffer<int> total(count);
  const auto increment = [=](int i) { ++total[i]; };
  fused([&] {
    parallelFor(count, increment);
    std::vector<int> out(count);
    parallelFor(count, [&](int i) { out[i] = total[i]; });
    EXPECT_THAT(out, Each(1));

    parallelFor(count, increment);
    const auto fragile = [=](int i) {
      if (i == 77 && total[i] == 2) throw std::domain_error("two");
    };
    EXPECT_THAT(thrown<KernelError>([&] { parallelFor(count, fragile); }), HasSubstr("77"));
    EXPECT_THROW(parallelFor(-1, increment), RangeError);

    parallelFor(count, increment);
    int seen = 0;
    parallelFor(1, [&](int) KILN_HOST_ONLY { seen = total[9]; });
    EXPECT_EQ(seen, 3);
  });
}

TEST(Batch, NestsAndKeepsOrderWithOtherKindsOfLaunch) {
  const Buffer<int> total(count);
  auto triple = makeKernel([=](int i) { total[i] = total[i] * 3 + 1; });
  fused([&] {
    triple.execute(count);
    {
      const Batch inner;
      triple.execute(count);
    }
    triple.execute(count);
    const Event event = triple.executeAsync(count);
    triple.execute(count);
    auto onHost = triple;
    onHost.setDevice(Device::sequential()).execute(count);
    EXPECT_GT(triple.execute(count).getProfile().kernelTime.count(), 0);
  });
  EXPECT_THAT(contents(total), Each(1093));
}

TEST(Batch, ThreadsHaveBatchesOfTheirOwn) {
  const Buffer<int> shared(std::vector<int>(count, 2));
  detail::overrideFuse("off");
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const Buffer<int> own(count);
      const Batch batch;
      for (int step = 0; step < 20; ++step) parallelFor(count, [&](int i) { own[i] += shared[i]; });
      EXPECT_THAT(contents(own), Each(40));
    });
  }
}

TEST(Fusion, ARepeatedPairBecomesALoop) {
  std::vector<unsigned> want = counting(count);
  const Buffer<unsigned> a(want), b(count);
  const auto steps = [&] {
    for (unsigned step = 0; step < 10; ++step) {
      parallelFor(count, [&](int i) { b[i] = a[i] * 3 + step; });
      parallelFor(count, [&](int i) { a[i] = b[i] % 1009; });
    }
  };
  EXPECT_EQ(fused(steps), 20U);
  EXPECT_EQ(fusedIn("off", steps), 0U);
  for (unsigned step = 0; step < 20; ++step) {
    for (unsigned& value : want) value = (value * 3 + step % 10) % 1009;
  }
  EXPECT_EQ(contents(a), want);
}

TEST(Fusion, ALoopsScalarsMayChangeInAnyWay) {
  const Buffer<double> total(count);
  double want = 0;
  EXPECT_EQ(fused([&] {
              for (const int step : {3, -1, 4, 1, 5}) {
                const double part = step / 8.0;
                parallelFor(count, [&](int i) { total[i] = total[i] * step + part; });
                want = want * step + part;
              }
            }),
            5U);
  EXPECT_THAT(contents(total), Each(want));
}

TEST(Fusion, SweepsAlongRowsAndColumnsBecomeLoops) {
  constexpr int side = 40;
  const Buffer<int> sums(std::vector<int>(side * side, 1));
  EXPECT_EQ(fused([&] {
              for (int y = 1; y < side; ++y)
                parallelFor(side, [&](int x) { sums[y * side + x] += sums[(y - 1) * side + x]; });
              for (int x = 1; x < side; ++x)
                parallelFor(side, [&](int y) { sums[y * side + x] += sums[y * side + x - 1]; });
            }),
            2U * (side - 1));
  for (int index = 0; const int sum : sums.read()) {
    ASSERT_EQ(sum, (index / side + 1) * (index % side + 1));
    ++index;
  }
}

TEST(Fusion, OneBufferUnderTwoNamesIsOneArray) {
  constexpr int side = 38;
  const Buffer<int> to(std::vector<int>(side * side, 1));
  const Buffer<int> from = to; // NOLINT(*-unnecessary-copy-*): the second name
  EXPECT_EQ(fused([&] {
              for (int step = 0; step < 3; ++step)
                parallelFor(side * side, [&](int i) { to[i] = 2 * from[i]; });
            }),
            3U);
  // Whether a row is adjacent to the one before, or apart, depends on its alignment.
  EXPECT_GT(fused([&] {
              for (int y = 1; y < side; ++y)
                parallelFor(side, [&](int x) { to[y * side + x] += from[(y - 1) * side + x]; });
            }),
            0U);
  for (int index = 0; const int sum : to.read()) ASSERT_EQ(sum, 8 * (index++ / side + 1));
}

TEST(Fusion, HalvesOfABufferThatNeedTheirNeighboursStayApart) {
  constexpr int half = count + 4;
  const Buffer<unsigned> to(counting(2 * half));
  const Buffer<unsigned> from = to; // NOLINT(*-unnecessary-copy-*): the second name
  EXPECT_EQ(fused([&] {
              for (int step = 0; step < 4; ++step) {
                const int now = step % 2 * half, next = half - now;
                parallelFor(count, [&](int i) { to[next + i] = from[now + i + 1]; });
              }
            }),
            0U);
  EXPECT_THAT(to.read(0, 2), ElementsAre(4, 5));
}

TEST(Fusion, ItemsThatNeedTheirNeighboursStayApart) {
  Buffer<unsigned> now(counting(count + 1)), next(count + 1);
  EXPECT_EQ(fused([&] {
              for (int step = 0; step < 6; ++step) {
                parallelFor(count, [&](int i) { next[i] = now[i + 1]; });
                swap(now, next);
              }
            }),
            0U);
  EXPECT_EQ(now.read()[0], 6U);
}

TEST(Fusion, ADroppedTemporaryIsNotNeededButAKeptOneIs) {
  const Buffer<unsigned> in(counting(count)), out(count);
  Buffer<unsigned> kept;
  for (const bool keeps : {false, true}) {
    EXPECT_EQ(fused([&] {
                const Buffer<unsigned> doubled(count);
                parallelFor(count, [&](int i) { doubled[i] = 2 * in[i]; });
                parallelFor(count, [&](int i) { out[i] = doubled[i] - in[i] + 1; });
                if (keeps) kept = doubled;
              }),
              2U);
    EXPECT_EQ(contents(out), counting(count, 1));
  }
  EXPECT_EQ(kept.read()[7], 14U);
}

TEST(Fusion, RoundsAsSeparateLaunchesDo) {
  const Buffer<float> value(count), sine(count);
  const auto run = [&](const char* setting) {
    value.fill(1 + 0x1p-12F);
    const std::size_t launches = fusedIn(setting, [&] {
      parallelFor(count, [&](int i) { value[i] *= value[i]; });
      parallelFor(count, [&](int i) { value[i] -= 1 + 0x1p-11F; });
      parallelFor(count, [&](int i) { sine[i] = 1e6F; });
      parallelFor(count, [&](int i) { sine[i] = std::sin(sine[i]); });
    });
    EXPECT_THAT(contents(value), Each(0.0F)) << "a contraction would leave 2^-24";
    return std::pair(launches, sine.read()[0]);
  };
  const float apart = run("off").second;
  EXPECT_EQ(run("always"), std::pair(std::size_t{4}, apart));
}

TEST(Fusion, NarrowValuesPassBetweenCallsOfInexactFunctions) {
  const Buffer<std::uint8_t> bytes(count);
  const Buffer<std::int16_t> words(count);
  const std::size_t launches = fusedIn("always", [&] {
    parallelFor(count, [&](int i) { bytes[i] = std::uint8_t(200.5F + std::sin(float(bytes[i]))); });
    parallelFor(count, [&](int i) { words[i] = std::int16_t(-100 * bytes[i]); });
  });
  EXPECT_EQ(launches, 2U);
  EXPECT_THAT(contents(words), Each(-20000));
}

TEST(Fusion, ALoopEndsAtItsFirstDependence) {
  constexpr int side = 40;
  // Each item has a row, until the column runs on into the next one or jumps there.
  for (const int jumpsAt : {2, 3, 17, side}) {
    std::vector<int> want(std::size_t{side + 2} * side, 1);
    const Buffer<int> cells(want);
    const auto columnOf = [&](int step) { return step < jumpsAt ? step : step - jumpsAt + side; };
    const auto steps = [&] {
      for (int step = 0; step < jumpsAt + 1; ++step) {
        const int x = columnOf(step);
        parallelFor(side, [&](int y) { cells[y * side + x] = cells[y * side + x] * 3 + y + step; });
      }
    };
    EXPECT_EQ(fused(steps), std::size_t(jumpsAt));
    for (int step = 0; step < jumpsAt + 1; ++step) {
      for (int y = 0; y < side; ++y) {
        int& cell = want[y * side + columnOf(step)];
        cell = cell * 3 + y + step;
      }
    }
    EXPECT_EQ(contents(cells), want);
  }
}

TEST(Fusion, SequencesHoldWholeSteps) {
  const Buffer<int> total(count);
  const auto scaled = [](const Buffer<int>& from, int factor) {
    const Buffer<int> to(count);
    parallelFor(count, [&](int i) { to[i] = from[i] * factor + 1; });
    return to;
  };
  // Ten launches and three. Twelve would fit, and leave the last one alone.
  const auto steps = [&] {
    for (int step = 0; step < 2; ++step) {
      const Buffer<int> next = scaled(scaled(scaled(scaled(total, 1), 1), 1), 1);
      parallelFor(count, [&](int i) { total[i] = next[i]; });
    }
    return scaled(scaled(scaled(total, 1), 1), 2);
  };
  Buffer<int> result;
  EXPECT_EQ(fused([&] { result = steps(); }), 13U);
  EXPECT_THAT(contents(result), Each(21));
}

TEST(Fusion, PassesBecomeALoop) {
  const Buffer<int> total(count);
  auto add = makeKernel([=](int i) { total[i] = total[i] / 2 + getPassId(); });
  EXPECT_EQ(fused([&] { add.execute(count, 9); }), 9U);
  EXPECT_THAT(contents(total), Each(14));
  if (!getDefaultDevice().isOpenCL()) return;

  std::vector<int> onHost(count);
  const std::size_t before = detail::fusedLaunchCount();
  makeKernel([&](int i) { onHost[i] += getPassId(); }).execute(count, 200);
  EXPECT_GT(detail::fusedLaunchCount(), before) << "even outside a Batch";
  EXPECT_THAT(onHost, Each(199 * 100));
}

TEST(Fusion, AProducerJoinsTheReductionOfItsItems) {
  if (!getDefaultDevice().isOpenCL()) GTEST_SKIP() << "the pool's reductions are not fused";
  constexpr int width = 37, height = 70, items = width * height;
  const Buffer<int> values(items + 1);
  const auto sum = [](const Range& range, const auto& map) {
    return detail::reduceWith(detail::Strategy::Groups, nullptr, range, 0, std::plus(), map);
  };
  EXPECT_EQ(fused([&] {
              parallelFor(items, [&](int i) { values[i] += i; });
              EXPECT_EQ(sum(items, [&](int i) { return values[i]; }), items * (items - 1) / 2);
            }),
            2U);
  const Range plane = Range::create2D(width, height);
  EXPECT_EQ(fused([&] {
              parallelFor(plane, [&](int x, int y) { values[y * width + x] -= y * width + x - 2; });
              EXPECT_EQ(sum(plane, [&](int x, int y) { return values[y * width + x]; }), 2 * items);
            }),
            2U);
  EXPECT_EQ(fused([&] {
              for (const auto& [size, shift] : {std::pair(items, 1), std::pair(items - 1, 0)}) {
                const int first = shift;
                parallelFor(items, [&](int i) { values[i] = 3; });
                EXPECT_EQ(sum(size, [&](int i) { return values[i + first]; }), 3 * (items - 1));
              }
            }),
            0U);
}

} // namespace
} // namespace kiln::test
