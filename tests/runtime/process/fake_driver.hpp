// An OpenCL library that passes calls on to the real one, but counts them, fails them on request,
// and can disguise the device. Linking it is enough for the runtime to use it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>

namespace kiln::test {

struct FakeDriver {
  // Set these before the first use of Kiln.
  bool hasPlatform = true;
  bool hasDouble = true;
  /// With neither, it is what it is.
  bool isCpu = false;
  bool isGpu = false;
  /// How many times the first real device is listed. Each gets a context of its own.
  unsigned deviceCount = 1;
  std::optional<std::size_t> allocationLimit;
  /// What it says it has. That alone makes nothing fail.
  std::optional<std::size_t> memorySize;
  std::optional<std::string> driverVersion;
  /// Other answers, by the `cl_device_info` or `cl_platform_info` that asks for them.
  std::map<unsigned, std::variant<std::uint64_t, std::string>> answers;
  /// Called before each `clBuildProgram`, with its options.
  std::function<void(const std::string&)> onBuild = [](const std::string&) {};
  /// Called for each `clCreateBuffer` on the program's memory, with its flags and size.
  std::function<void(std::uint64_t, std::size_t)> onWrap = [](std::uint64_t, std::size_t) {};

  /// Allocations that would take the total above this fail.
  std::optional<std::size_t> memoryLimit;

  /// Counts down with each call that can fail. The call that finds it at 0 fails, and with
  /// `staysBroken` so do all after it.
  std::atomic<long> callsUntilFailure{-1};
  bool staysBroken = false;
  std::atomic<bool> hasFailed{false};

  /// Calls from a thread whose floating-point mode was not the default.
  std::atomic<int> callsInUnusualMode{0};
  /// Calls that can fail, from threads other than the process's first.
  std::atomic<int> callsOnOtherThreads{0};

  void repair() {
    callsUntilFailure = -1;
    hasFailed = false;
  }
};

FakeDriver& fakeDriver();

/// How often a function has been called.
std::size_t callsTo(const std::string& function);
/// The bytes in buffers that have not been released, and those among them that are pinned.
std::size_t allocatedBytes();
std::size_t pinnedBytes();

} // namespace kiln::test
