#pragma once

#include "opencl/transfers.hpp"
#include "plan/job.hpp"

namespace kiln::detail {

/// The device memory in which a launch's items record a failure and their `printf` calls. Its
/// traffic is not the user's data, and is left out of the profile.
class ReportBuffer {
public:
  ReportBuffer(Context& context, const Variant& variant);
  ReportBuffer(const ReportBuffer&) = delete;
  ReportBuffer& operator=(const ReportBuffer&) = delete;
  ~ReportBuffer();

  [[nodiscard]] const DeviceMemory& memory() const noexcept { return memory_; }

  /// Queues a fresh start, unless its last use left nothing behind.
  void clear(Transfers& transfers);
  /// Waits for the queue, prints what the items printed, and throws `KernelError` if one failed.
  void collect(Transfers& transfers, const Job& job);

private:
  [[nodiscard]] bool canPrint() const noexcept { return !variant_.printFormats.empty(); }
  void print(const Job& job);

  Context& context_;
  const Variant& variant_;
  Report blank_{};
  Report report_{};
  DeviceMemory memory_;
  /// The `printf` words that may not be zero.
  std::size_t usedWords_;
  bool isClear_ = false;
};

} // namespace kiln::detail
