// The table that `KILN_STATS=1` prints at exit. Without it, these do nothing.
#pragma once

#include <kiln/profile.hpp>

#include <chrono>
#include <cstddef>
#include <string_view>

namespace kiln::detail {

struct Usage {
  std::size_t launches = 0;
  /// Launches, or passes, that ran as part of a fused kernel.
  std::size_t fused = 0;
  std::chrono::nanoseconds time{};
  std::size_t bytesToDevice = 0;
  std::size_t bytesFromDevice = 0;
};

void countUsage(std::string_view kernel, std::string_view device, const Usage& usage);
void countLaunch(std::string_view kernel, const Profile& profile);
/// A call on the host that pulled data home. `array` may be empty.
void countFetch(std::string_view call, std::string_view array, std::size_t bytes);

} // namespace kiln::detail
