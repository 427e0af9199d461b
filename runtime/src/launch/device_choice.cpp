#include "launch/device_choice.hpp"

#include "cpu/host_devices.hpp"
#include "cpu/simd_run.hpp"
#include "opencl/cl_device.hpp"
#include "plan/leeway.hpp"
#include "support/process.hpp"
#include "support/settings.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <charconv>

namespace kiln::detail {

namespace {

constinit std::atomic<DeviceInfo*> defaultOverride{nullptr};

constexpr std::string_view fastestSelector = "fastest";

bool wantsFastest() {
  static const bool wants = lowerCase(settings().device) == fastestSelector;
  return wants;
}

/// As `allDevices`, but each MPI rank on a machine starts at another of the devices that are
/// equally good.
std::span<DeviceInfo* const> preferredDevices() {
  static const auto* const devices = [] {
    auto list =
        std::make_unique<std::vector<DeviceInfo*>>(allDevices().begin(), allDevices().end());
    const DeviceInfo& best = *list->front();
    const auto end = std::ranges::find_if(*list, [&](const DeviceInfo* device) {
      return device->kind != best.kind || device->sharesHostMemory != best.sharesHostMemory;
    });
    std::rotate(list->begin(), list->begin() + settings().localRank % (end - list->begin()), end);
    return list.release();
  }();
  return *devices;
}

/// `selector` is in lower case.
DeviceInfo* matchDevice(const std::string& selector) {
  if (selector == toString(DeviceKind::ThreadPool)) return &threadPoolDevice();
  if (selector == toString(DeviceKind::Sequential)) return &sequentialDevice();
  if (selector.empty()) return nullptr;

  const std::span<DeviceInfo* const> devices = preferredDevices();
  const auto firstWhere = [&](auto matches) {
    const auto found = std::ranges::find_if(devices, matches);
    return found != devices.end() ? *found : nullptr;
  };
  if (selector == fastestSelector) return devices.front();
  if (selector == "opencl") return firstWhere([](DeviceInfo* d) { return d->isOpenCL(); });
  for (const DeviceKind kind : {DeviceKind::Gpu, DeviceKind::Accelerator, DeviceKind::Cpu}) {
    if (selector == toString(kind))
      return firstWhere([&](DeviceInfo* d) { return d->kind == kind; });
  }
  // A number of three digits or more is part of a model's name, such as 4090.
  std::size_t index = 0;
  const char* end = selector.data() + selector.size();
  if (selector.size() < 3 && std::from_chars(selector.data(), end, index).ptr == end) {
    return index < devices.size() ? allDevices()[index] : nullptr;
  }
  return firstWhere(
      [&](DeviceInfo* d) { return lowerCase(d->name).find(selector) != std::string::npos; });
}

[[noreturn]] void throwNoMatch(const std::string& asked) {
  std::string message = concat("no device matches ", asked, "; the devices are:");
  for (std::size_t index = 0; const DeviceInfo* device : allDevices()) {
    message += concat("\n  ", index++, ": ", device->name, " (", toString(device->kind), ")");
  }
  for (const std::string& note : discoverClDevices().notes) message += concat("\n  note: ", note);
  throw DeviceError(message);
}

/// Null if `KILN_DEVICE` matches nothing, or is not set.
DeviceInfo* environmentMatch() {
  static DeviceInfo* const device = matchDevice(lowerCase(settings().device));
  return device;
}

/// Null if `KILN_DEVICE` is not set.
DeviceInfo* environmentDevice() {
  DeviceInfo* device = environmentMatch();
  if (device == nullptr && !settings().device.empty()) {
    throwNoMatch(concat("KILN_DEVICE=", settings().device));
  }
  return device;
}

DeviceInfo& hostOnlyDevice(DeviceInfo* own, const char* name) {
  if (own != nullptr && own->isOpenCL()) {
    throw DeviceError(
        concat("kernel '", name, "' is KILN_HOST_ONLY, so it cannot run on ", own->name));
  }
  DeviceInfo* named = own != nullptr ? own : defaultOverride.load();
  if (named == nullptr) named = environmentMatch();
  return named != nullptr && !named->isOpenCL() ? *named : threadPoolDevice();
}

} // namespace

std::span<DeviceInfo* const> allDevices() {
  static const auto* const devices = [] {
    auto list = std::make_unique<std::vector<DeviceInfo*>>();
    for (const auto& device : discoverClDevices().devices) list->push_back(device.get());
    list->push_back(&threadPoolDevice());
    list->push_back(&sequentialDevice());
    return list.release();
  }();
  return *devices;
}

DeviceInfo& findDevice(std::string_view selector) {
  DeviceInfo* device = matchDevice(lowerCase(selector));
  if (device == nullptr) throwNoMatch(concat("'", selector, "'"));
  return *device;
}

DeviceInfo& bestDevice() {
  DeviceInfo* named = environmentDevice();
  return named != nullptr ? *named : *preferredDevices().front();
}

void setDefaultOverride(DeviceInfo* device) noexcept { defaultOverride.store(device); }

DeviceInfo& defaultDevice() {
  DeviceInfo* named = defaultOverride.load();
  return named != nullptr ? *named : bestDevice();
}

DeviceChoice chooseDevice(DeviceInfo* own, const KernelDescriptor* descriptor, const char* name,
                          FloatEnvironment environment) {
  if (descriptor != nullptr && descriptor->isHostOnly) return {&hostOnlyDevice(own, name)};
  if (Leeway::wantsPool()) return {&threadPoolDevice()};

  DeviceInfo* named = own != nullptr ? own : defaultOverride.load();
  const bool isRace = named == nullptr && wantsFastest();
  if (named == nullptr && !isRace) named = environmentDevice();
  if (named != nullptr) {
    if (descriptor == nullptr && named->isOpenCL()) {
      throw DeviceError(concat("kernel '", name, "' was not translated, so it cannot run on ",
                               named->name, "; build it with kiln_add_kernels or kiln-launch"));
    }
    // The driver may be gone, and an exception from a static destructor would end the program.
    if (own == nullptr && named->isOpenCL() && (isExiting() || Leeway::mayLeaveNamedDevice())) {
      return {named, allDevices().last(2).first(1)};
    }
    return {named};
  }

  // The sequential device can run nothing that the pool cannot.
  const std::span<DeviceInfo* const> ranked = preferredDevices().first(allDevices().size() - 1);
  using enum DeviceChoice::PoolReason;
  const auto poolBecause = [&](DeviceChoice::PoolReason reason) {
    return DeviceChoice{.first = ranked.back(), .poolReason = reason, .passedOver = ranked};
  };
  const DeviceInfo& best = *ranked.front();
  if (Leeway::avoidsOpenClCpu() && best.kind == DeviceKind::Cpu) return {ranked.back()};
  if (descriptor == nullptr)
    return best.isOpenCL() ? poolBecause(NotTranslated) : DeviceChoice{ranked.back()};
  const bool isPoolBetter = best.kind == DeviceKind::Cpu && isBuiltForPool(*descriptor);
  // A kernel that belongs on the pool anyway has lost nothing, and has no way back to OpenCL.
  if (best.isOpenCL() && !environment.roundsToNearest())
    return poolBecause(isPoolBetter ? None : Rounding);
  if (isPoolBetter && !isRace) return poolBecause(StandIn);
  return {ranked.front(), ranked.subspan(1), isRace};
}

std::string cannotRun(std::string_view kernel, const DeviceInfo& device, const Error& error) {
  return concat("kernel '", kernel, "' cannot run on ", device.name, ": ", error.what());
}

} // namespace kiln::detail
