#pragma once

#include <ctime>

namespace kiln::detail {

/// `CLOCK_MONOTONIC`, without waiting for any launch.
std::timespec readClockAtOnce() noexcept;

} // namespace kiln::detail
