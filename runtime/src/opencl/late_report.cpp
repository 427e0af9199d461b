#include "opencl/late_report.hpp"

#include "opencl/context.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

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
    memory_ = std::move(made);
    context_.backlog().setAuditor(*this);
  }
  return memory_;
}

void LateReport::audit() {
  const std::lock_guard lock(mutex_);
  if (!isUnread_.exchange(false)) return;
  context_.readUnaudited(memory_, {reinterpret_cast<std::byte*>(&report_), 0, sizeof report_});
  if (report_.failure == 0) return;
  std::fputs(concat("kiln: error: an offloaded loop used index ", report_.index,
                    " of a heap block of size ", report_.size,
                    "; run with KILN_MANAGED=off to see where\n")
                 .c_str(),
             stderr);
  std::abort();
}

} // namespace kiln::detail
