// A failing work-item is an exception, never a hang, and the device goes on working.
#undef NDEBUG
#include "on_device.hpp"

#include <gmock/gmock.h>

#include <cassert>
#include <cstdio>
#include <optional>
#include <sstream>
#include <stdexcept>

namespace {

using testing::AllOf;
using testing::HasSubstr;

CONFORMANCE_SUITE(Failures);

std::string placeOf(int line) { return "failures_test.cpp:" + std::to_string(line); }

TEST_P(Failures, AtNamesTheItemAndTheKernelStaysUsable) {
  std::vector<int> values(777);
  const int line = __LINE__ + 2;
  auto kernel = kiln::makeKernel([&](int i) {
    values.at(i) = i; // Out of range for the last of 778 items.
  });
  const std::string message = messageOf<kiln::KernelError>([&] { execute(kernel, 778); });
  EXPECT_THAT(message, HasSubstr("777"));
  if (GetParam().isOpenCL()) {
    EXPECT_THAT(message, AllOf(HasSubstr(placeOf(line)), HasSubstr("out_of_range")));
  }
  execute(kernel, 777);
  EXPECT_EQ(values[776], 776);
}

[[noreturn]] void reject(const std::string& reason) { throw std::invalid_argument(reason); }

TEST_P(Failures, MessagesMayAllocate) {
  for (int way = 0; way < 4; ++way) {
    const auto body = [way](int x, int y) {
      if (x != 13 || y != 5) return;
      if (way == 0) throw std::runtime_error("item " + std::to_string(x));
      if (way == 1) reject("item " + std::to_string(x));
      if (way == 2) std::optional<int>().value();
      std::ostringstream text;
      text << "item " << x;
      throw std::runtime_error(text.str());
    };
    EXPECT_THAT(messageOf<kiln::KernelError>([&] { launch(kiln::Range::create2D(20, 7), body); }),
                testing::ContainsRegex("13, ?5"));
  }
}

TEST_P(Failures, ThrowingAmongBarriersDoesNotHang) {
  std::vector<int> values(512);
  const kiln::Local<int> tile{64};
  int failingStep = 0;
  auto kernel = kiln::makeKernel([&](int i) {
    const auto step = [&](int number) {
      if (i == 300 && number == failingStep) throw std::domain_error("bad input");
    };
    const int me = kiln::getLocalId();
    int carried = i;
    step(0);
    for (int round = 1; round <= 3; ++round) {
      tile[me] = carried;
      kiln::localBarrier();
      step(round);
      carried = tile[63 - me] + 1;
      kiln::localBarrier();
    }
    step(4);
    values[i] = carried;
  });
  for (; failingStep <= 4; ++failingStep)
    EXPECT_THAT(
        messageOf<kiln::KernelError>([&] { execute(kernel, kiln::Range::create(512, 64)); }),
        HasSubstr("300"));
  execute(kernel, kiln::Range::create(512, 64));
  for (int i = 0; i < 512; ++i) ASSERT_EQ(values[i], (i ^ 63) + 3);
}

TEST_P(Failures, ThrowingWhereBarriersAreConditional) {
  std::vector<int> values(64);
  const kiln::Local<int> tile{16};
  int rounds = 6;
  auto kernel = kiln::makeKernel([&](int i) {
    if (kiln::getGroupId() == 1) return;
    for (int round = 0; round < rounds; ++round) {
      if (round % 3 == 1) {
        tile[kiln::getLocalId()] = values[i];
        kiln::localBarrier();
        values[i] += tile[15 - kiln::getLocalId()];
        kiln::localBarrier();
      }
      ++values.at(round == 6 && i == 37 ? 99 : i);
    }
  });
  execute(kernel, kiln::Range::create(64, 16));
  for (int i = 0; i < 64; ++i) ASSERT_EQ(values[i], i / 16 == 1 ? 0 : 12);
  rounds = 9;
  EXPECT_THAT(messageOf<kiln::KernelError>([&] { execute(kernel, kiln::Range::create(64, 16)); }),
              HasSubstr("37"));
}

TEST_P(Failures, FailedAssertionNamesItsLineOnADevice) {
  int limit = 41;
  const int line = __LINE__ + 1;
  auto kernel = kiln::makeKernel([&](int i) { assert(i < limit); });
  execute(kernel, 41);
  if (!GetParam().isOpenCL()) return; // On the host it aborts, as it does anywhere.
  EXPECT_THAT(messageOf<kiln::KernelError>([&] { execute(kernel, 42); }),
              AllOf(HasSubstr("41"), HasSubstr("i < limit"), HasSubstr(placeOf(line))));
}

TEST_P(Failures, TryBlockThatCannotThrowIsFine) {
  agree(4, [](int i) {
    try {
      return std::min(i, 2);
    } catch (const std::exception&) {
      return -1;
    }
  });
}

TEST_P(Failures, HostOnlyKernelsMayDoAnything) {
  std::vector<std::string> names(4);
  auto kernel = kiln::makeKernel([&](int i) KILN_HOST_ONLY { names[i] = std::to_string(i); });
  kernel.execute(4);
  EXPECT_EQ(names[3], "3");
  EXPECT_FALSE(kernel.getProfile().device.isOpenCL());
  EXPECT_EQ(kernel.getSource(), "");
  EXPECT_NO_THROW(kiln::parallelFor(4, [&](int i) KILN_HOST_ONLY { names[i] += "!"; }));
  EXPECT_EQ(names[3], "3!");
}

TEST_P(Failures, PrintfFormatsAsTheHostDoes) {
  const std::string name = "a name of some length";
  const std::vector<double> values{1.0 / 3};
  testing::internal::CaptureStdout();
  launch(1, [&](int i) {
    std::printf("%d %lld %zu %#x %hhd %c|", i - 1, -5'000'000'000LL, name.size(), 255U, 300 + i,
                'k');
    std::printf("%.17g %8.2f %-*d|%.*s %s %s 100%%\n", values[i], 2.5F, 4, 7, 3, name.c_str(),
                name.c_str(), i == 0 ? "yes" : "no");
  });
  std::fflush(stdout);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "-1 -5000000000 21 0xff 44 k|0.33333333333333331     2.50 7   |a n a name of some "
            "length yes 100%\n");
}

} // namespace
