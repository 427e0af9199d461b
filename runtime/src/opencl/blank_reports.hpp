#pragma once

#include "opencl/memory_pool.hpp"

#include <array>
#include <mutex>
#include <utility>

namespace kiln::detail {

/// Keeps the memory of a report in which nothing was recorded, so that the next launch need not
/// clear one. Those with room for `printf` are kept apart. Any thread may call it.
class BlankReports {
public:
  /// Either memory may be empty.
  DeviceMemory exchange(bool canPrint, DeviceMemory memory) {
    const std::lock_guard lock(mutex_);
    return std::exchange(kept_[canPrint ? 1 : 0], std::move(memory));
  }

private:
  std::mutex mutex_;
  std::array<DeviceMemory, 2> kept_;
};

} // namespace kiln::detail
