#pragma once

#include "opencl/backlog.hpp"
#include "opencl/blank_reports.hpp"
#include "opencl/blocking_reads.hpp"
#include "opencl/cl_device.hpp"
#include "opencl/late_report.hpp"
#include "opencl/memory_pool.hpp"
#include "opencl/small_copies.hpp"
#include "opencl/staging_ring.hpp"

namespace kiln::detail {

/// A device that is in use. All threads share its one in-order queue, so memory can go back to the
/// pool while commands that use it are still queued.
class Context {
public:
  explicit Context(const ClDevice& device);
  Context(const ClDevice& device, ClContext handle, ClQueue queue);

  [[nodiscard]] const ClDevice& device() const noexcept { return device_; }
  [[nodiscard]] cl_context handle() const noexcept { return handle_.get(); }
  /// The driver then has every launch that has been sent.
  [[nodiscard]] cl_command_queue queue() const noexcept {
    backlog_.catchUp();
    return queue_.get();
  }
  MemoryPool& pool() noexcept { return pool_; }
  StagingRing& staging() noexcept { return staging_; }
  Backlog& backlog() noexcept { return backlog_; }
  SmallCopies& smallCopies() noexcept { return smallCopies_; }
  LateReport& lateReport() noexcept { return lateReport_; }
  BlankReports& blankReports() noexcept { return blankReports_; }

  /// Waits for the whole queue.
  void readAndWait(const DeviceMemory& from, const Piece& piece) {
    backlog_.await([&] { reads_.read(from, piece); });
  }

private:
  const ClDevice& device_;
  ClContext handle_;
  ClQueue queue_;
  Backlog backlog_{queue_.get(), device_.traits.submitsAtOnce};
  MemoryPool pool_;
  StagingRing staging_;
  BlockingReads reads_{*this};
  SmallCopies smallCopies_;
  LateReport lateReport_{*this};
  BlankReports blankReports_;
};

} // namespace kiln::detail
