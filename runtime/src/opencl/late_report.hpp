#pragma once

#include "opencl/backlog.hpp"
#include "opencl/memory_pool.hpp"
#include "opencl/pinned_memory.hpp"

#include <kiln/detail/descriptor.hpp>

namespace kiln::detail {

class Context;

/// One report for all the queued launches whose only failure is an index outside a heap block, and
/// whose caller could only end the process. Each wait reads it, before the host can see their data.
class LateReport final : Backlog::Auditor {
public:
  explicit LateReport(Context& context) : context_(context) {}

  /// Whether a variant that has a report can use this one.
  static bool suits(const Variant& variant);

  const DeviceMemory& memory();
  /// Call this before and after sending such a launch.
  void noteUse() noexcept { isUnread_ = true; }

private:
  void audit(const std::function<void()>& wait) override;

  Context& context_;
  std::mutex mutex_;
  DeviceMemory memory_;
  PinnedMemory pinned_{sizeof(Report)};
  std::atomic<bool> isUnread_{false};
};

} // namespace kiln::detail
