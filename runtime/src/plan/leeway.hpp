#pragma once

#include "support/managed_heap.hpp"

#include <chrono>
#include <cstddef>
#include <utility>

namespace kiln::detail {

/// While one lives, this thread's launches stand for code that asked for no device, as an offloaded
/// loop does. The static functions list all that is different for them. It also adds up their cost.
class Leeway {
public:
  explicit Leeway(bool isShort) noexcept : isShort_(isShort) {}
  Leeway(const Leeway&) = delete;
  Leeway& operator=(const Leeway&) = delete;
  ~Leeway() { innermost = outer_; }

  /// Adds its lifetime to the current one's `planningTime`, if there is one.
  class Planning {
  public:
    Planning() noexcept {
      if (leeway_ != nullptr) leeway_->planningTime -= steadyNow().time_since_epoch();
    }
    Planning(const Planning&) = delete;
    Planning& operator=(const Planning&) = delete;
    ~Planning() {
      if (leeway_ != nullptr) leeway_->planningTime += steadyNow().time_since_epoch();
    }

  private:
    Leeway* leeway_ = current();
  };

  /// Null if there is none.
  static Leeway* current() noexcept { return innermost; }

  /// The launch goes to the thread pool, wherever its data is.
  static bool wantsPool() noexcept { return innermost != nullptr && innermost->prefersHost; }
  /// It is short, so it goes to a device only if some of its data is there.
  static bool followsData() noexcept { return innermost != nullptr && innermost->isShort_; }
  /// If nobody named a device and the best is an OpenCL CPU, it goes to the pool.
  static bool avoidsOpenClCpu() noexcept { return innermost != nullptr; }
  /// It may end up on the pool, even if the default device was named.
  static bool mayLeaveNamedDevice() noexcept { return innermost != nullptr; }
  /// Its arrays may be indexed from 1, so a pointer in one heap block that lies just before the
  /// next could mean either. The launch then stays on the host.
  static bool mayIndexFromOne() noexcept { return innermost != nullptr; }
  /// An error ends the process, so an index outside its heap block need not be reported at once.
  static bool mayReportLate() noexcept { return innermost != nullptr; }

  /// For a launch on a device with memory of its own.
  static void countDeviceLaunch(std::size_t bytes) noexcept {
    if (innermost == nullptr) return;
    ++innermost->deviceLaunches;
    innermost->bytesMoved += bytes;
  }

  bool prefersHost = false;
  /// Finding the launches' data, which is slow for long tables of pointers.
  std::chrono::nanoseconds planningTime{};
  /// From `countDeviceLaunch`.
  int deviceLaunches = 0;
  std::size_t bytesMoved = 0;

private:
  static inline constinit thread_local Leeway* innermost = nullptr;

  bool isShort_;
  Leeway* outer_ = std::exchange(innermost, this);
};

} // namespace kiln::detail
