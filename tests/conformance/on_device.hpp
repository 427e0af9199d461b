// Each conformance test is written once, and runs on every device that is present.
#pragma once

#include <kiln/kiln.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

/// If `KILN_SIMD` names an instruction set, fails the test unless the thread pool used it.
void expectChosenCode(const kiln::Profile& profile);

class OnDevice : public testing::TestWithParam<kiln::Device> {
protected:
  /// Fails the test if the kernel ran anywhere but on its device.
  static void execute(kiln::Kernel& kernel, const kiln::Range& range, int passes = 1) {
    kernel.setDevice(GetParam()).execute(range, passes);
    EXPECT_TRUE(kernel.getProfile().device == GetParam()) << kernel.getProfile().device.getName();
    expectChosenCode(kernel.getProfile());
  }

  template <class F>
  static void launch(const kiln::Range& range, F&& function, int passes = 1) {
    auto kernel = kiln::makeKernel(std::forward<F>(function));
    execute(kernel, range, passes);
  }

  /// Expects `function(i)` to be the same in a kernel as in a plain loop. Tolerance 0 means
  /// exactly.
  template <class F>
  static void agree(int count, F function, double tolerance = 0,
                    std::source_location caller = std::source_location::current()) {
    using Result = decltype(function(0));
    std::vector<Result> results(count);
    launch(count, [&](int i) { results[i] = function(i); });
    for (int i = 0; i < count; ++i) {
      const Result expected = function(i);
      if (isClose(results[i], expected, tolerance)) continue;
      ADD_FAILURE_AT(caller.file_name(), static_cast<int>(caller.line()))
          << "item " << i << " gave " << testing::PrintToString(results[i]) << ", not "
          << testing::PrintToString(expected);
      return;
    }
  }

  /// The message of the `Error` that `action` throws; fails the test if it throws none.
  template <class Error, class Action>
  static std::string messageOf(Action action) {
    try {
      action();
    } catch (const Error& error) {
      return error.what();
    }
    ADD_FAILURE() << "nothing was thrown";
    return "";
  }

private:
  template <class T>
  static bool isClose(const T& got, const T& expected, [[maybe_unused]] double tolerance) {
    if constexpr (std::is_floating_point_v<T>) {
      return (got == expected && std::signbit(got) == std::signbit(expected)) ||
             (std::isnan(got) && std::isnan(expected)) ||
             std::abs(got - expected) < tolerance * (1 + std::abs(expected));
    } else {
      return got == expected;
    }
  }
};

/// Every device, or the one that `KILN_DEVICE` names.
std::vector<kiln::Device> devicesUnderTest();
std::string nameOfDevice(const testing::TestParamInfo<kiln::Device>& device);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class
#define CONFORMANCE_SUITE(Name)                                                                    \
  class Name : public OnDevice {};                                                                 \
  INSTANTIATE_TEST_SUITE_P(, Name, testing::ValuesIn(devicesUnderTest()), nameOfDevice)
// NOLINTEND(bugprone-macro-parentheses)
