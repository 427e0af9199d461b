// Timing, for profiles and for the timeline that `KILN_TRACE` asks for.
#pragma once

#include "support/managed_heap.hpp"

#include <chrono>
#include <cstddef>
#include <string_view>

namespace kiln::detail {

/// Times its own life, adds that to `total`, and records it as a slice of the thread's timeline.
/// The strings must outlive it.
class TimedSpan {
public:
  TimedSpan(std::chrono::nanoseconds& total, const char* category, std::string_view name,
            std::string_view device, std::size_t bytes = 0) noexcept
      : total_(total), category_(category), name_(name), device_(device), bytes_(bytes) {}
  TimedSpan(const TimedSpan&) = delete;
  TimedSpan& operator=(const TimedSpan&) = delete;
  ~TimedSpan();

private:
  std::chrono::nanoseconds& total_;
  const char* category_;
  std::string_view name_;
  std::string_view device_;
  std::size_t bytes_;
  std::chrono::steady_clock::time_point start_ = steadyNow();
};

/// How long `work` takes, which is recorded as a kernel's slice.
template <class Work>
std::chrono::nanoseconds timeKernel(std::string_view name, std::string_view device,
                                    const Work& work) {
  std::chrono::nanoseconds time{};
  {
    const TimedSpan span(time, "kernel", name, device);
    work();
  }
  return time;
}

} // namespace kiln::detail
