#include "opencl/late_report.hpp"

#include "opencl/context.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace kiln::detail {

bool LateReport::suits(const Variant& variant) {
  return variant.printFormats.empty() &&
         std::ranges::all_of(variant.failureSites, [](const FailureSite& site) {
           return site.container != nullptr && site.ending == Ending::Error;
         });
}

const DeviceMemory& LateReport::memory() {
  if (context_.backlog().hasAuditor()) return memory_;
  // Allocating may wait, and so must not hold the lock.
  DeviceMemory made = context_.pool().allocate(sizeof(Report), "the kernels' report");
  constexpr Report blank{};
  KILN_CL(clEnqueueWriteBuffer, context_.queue(), made.handle(), CL_TRUE, 0, sizeof blank, &blank,
          0, nullptr, nullptr);
  const std::lock_guard lock(mutex_);
  if (!context_.backlog().hasAuditor()) {
    pinned_.get(context_.handle(), context_.queue()); // A wait must not fail for want of it.
    memory_ = std::move(made);
    context_.backlog().setAuditor(*this);
  }
  return memory_;
}

void LateReport::audit(const std::function<void()>& wait) {
  std::unique_lock lock(mutex_);
  if (!isUnread_.exchange(false)) {
    lock.unlock();
    return wait();
  }
  std::byte* const bytes = pinned_.get(context_.handle(), context_.queue());
  KILN_CL(clEnqueueReadBuffer, context_.queue(), memory_.handle(), CL_FALSE, 0, sizeof(Report),
          bytes, 0, nullptr, nullptr);
  wait();
  Report report{};
  std::memcpy(&report, bytes, sizeof report);
  if (report.failure == 0) return;
  std::fputs(concat("kiln: error: an offloaded loop used index ", report.index,
                    " of a heap block of size ", report.size,
                    "; run with KILN_MANAGED=off to see where\n")
                 .c_str(),
             stderr);
  std::abort();
}

} // namespace kiln::detail
