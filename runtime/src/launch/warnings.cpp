#include "launch/warnings.hpp"

#include "support/log.hpp"
#include "support/process.hpp"

#include <mutex>
#include <set>

namespace kiln::detail {

namespace {

/// Whether this is the process's first warning about `subject` and `device`.
bool isFirstWarning(const void* subject, const DeviceInfo* device) {
  struct Warned {
    std::mutex mutex;
    std::set<std::pair<const void*, const DeviceInfo*>> about;
  };
  auto& warned = perProcess<Warned>();
  const std::lock_guard lock(warned.mutex);
  return warned.about.emplace(subject, device).second;
}

/// A subject for `isFirstWarning`.
constexpr char roundingWarning = 0;

} // namespace

void warnOfNoTranslation(const Job& job, const DeviceInfo& passedOver) {
  if (!isFirstWarning(nullptr, nullptr)) return;
  logWarning("kernel '", job.name(),
             "' was not translated, so it runs on the thread pool and not on ", passedOver.name,
             "; build it with kiln_add_kernels or kiln-launch");
}

void warnOfPoolForRounding(const Job& job, const DeviceInfo& passedOver) {
  if (!isFirstWarning(&roundingWarning, nullptr)) return;
  logWarning("kernel '", job.name(),
             "' was launched with directed rounding, so it runs on the thread pool and not on ",
             passedOver.name, "; name that device to run there, rounding to nearest");
}

void warnOfIgnoredRounding(const Job& job, const DeviceInfo& device) {
  if (!isFirstWarning(&roundingWarning, &device)) return;
  logWarning("kernel '", job.name(), "' runs on ", device.name,
             ", which rounds to nearest, although this thread does not");
}

void warnOfNoChecks(const Job& job, const char* obstacle) {
  if (!isFirstWarning(job.name(), nullptr)) return;
  logWarning("KILN_CHECK=1 does not check kernel '", job.name(),
             "', which runs the host compiler's code: ", obstacle);
}

void warnOfFallback(const KernelDescriptor* descriptor, const DeviceInfo& failed,
                    const std::string& reason, const DeviceInfo& next) {
  if (isFirstWarning(descriptor, &failed)) logWarning(reason, "; trying ", next.name);
}

} // namespace kiln::detail
