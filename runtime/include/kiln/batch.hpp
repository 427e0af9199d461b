#pragma once

#include <kiln/detail/export.hpp>

namespace kiln {

/// While one lives, this thread's launches may return before they have run, and may be fused. That
/// changes no result, and no `RangeError` or `KernelError`.
///
/// The caller may at once change or destroy the kernel and all that it read. A launch that can
/// fail, prints, or writes host memory is complete when it returns. Whatever needs a queued
/// launch's results waits for them, and throws `DeviceError` if they were lost.
///
/// Batches nest. Like a lock, one belongs to the thread that made it.
class KILN_API Batch {
public:
  Batch();
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  /// Waits. The outermost one prints a `DeviceError` that nobody has been given.
  ~Batch();

  /// Blocks until this thread's launches have run.
  void wait();
};

} // namespace kiln
