// KILN_CHECK=1, in translated code. CTest runs these alone, with that variable set.
#include "on_device.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cstdlib>

namespace {

using testing::HasSubstr;

CONFORMANCE_SUITE(IndexChecks);

TEST_P(IndexChecks, ReportContainerIndexSizeItemAndLine) {
  if (std::getenv("KILN_CHECK") == nullptr || !GetParam().isOpenCL())
    GTEST_SKIP() << "needs KILN_CHECK=1 and OpenCL";
  std::vector<int> values(71), out(64);
  const std::vector<std::vector<int>> rows{std::vector<int>(72)};
  const std::span<const int> view = std::span(values).first(33);
  const kiln::Local<int> tile{74};
  const kiln::Buffer<int> buffer(75);
  const std::vector<bool> flags(76);
  int which = 0;
  const int firstLine = __LINE__ + 4;
  auto kernel = kiln::makeKernel([&](int i) {
    const auto at = [&](int number) { return i == 59 && number == which ? 987 : i % 32; };
    std::array<int, 77> mine{};
    tile[at(0)] = i;
    mine[at(1)] = i;
    int total = values[at(2)];
    total += rows[0][at(3)];
    total += view[at(4)];
    total += buffer[at(5)];
    total += flags[at(6)] ? 1 : 0;
    kiln::localBarrier();
    out[i] = total + tile[0] + mine[i % 32];
  });
  const std::array<std::pair<std::string, int>, 7> expected{{{"tile", 74},
                                                             {"mine", 77},
                                                             {"values", 71},
                                                             {"rows[0]", 72},
                                                             {"view", 33},
                                                             {"buffer", 75},
                                                             {"flags", 76}}};
  for (const auto& [name, size] : expected) {
    EXPECT_THAT(
        messageOf<kiln::KernelError>([&] { execute(kernel, kiln::Range::create(64, 32)); }),
        testing::AllOf(HasSubstr(name), HasSubstr("987"), HasSubstr(std::to_string(size)),
                       HasSubstr("59"),
                       HasSubstr("index_checks_test.cpp:" + std::to_string(firstLine + which))));
    ++which;
  }
  execute(kernel, kiln::Range::create(64, 32));
  EXPECT_EQ(out[40], 32 + 40);
}

TEST_P(IndexChecks, StopAGroupOfTheThreadPoolToo) {
  if (std::getenv("KILN_CHECK") == nullptr || GetParam() == kiln::Device::sequential())
    GTEST_SKIP() << "needs KILN_CHECK=1 and translated code";
  std::vector<int> values(64);
  const kiln::Local<int> tile{32};
  int bad = 59;
  auto kernel = kiln::makeKernel([&](int i) {
    tile[i == bad ? 987 : i % 32] = i;
    kiln::localBarrier();
    values[i] = tile[31 - i % 32];
  });
  EXPECT_THAT(messageOf<kiln::KernelError>([&] { execute(kernel, kiln::Range::create(64, 32)); }),
              testing::AllOf(HasSubstr("tile"), HasSubstr("987"), HasSubstr("59")));
  bad = -1;
  execute(kernel, kiln::Range::create(64, 32));
  for (int i = 0; i < 64; ++i) EXPECT_EQ(values[i], i ^ 31);
}

} // namespace
