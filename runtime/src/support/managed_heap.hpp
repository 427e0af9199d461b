// The runtime's way to the managed heap. In a process that has none, all of this does nothing.
#pragma once

#include "support/float_environment.hpp"
#include "support/heap_interface.hpp"

#include <chrono>
#include <vector>

namespace kiln::detail {

/// Null unless it is linked, and has taken effect.
ManagedHeap* managedHeap() noexcept;
/// Whether its blocks may stay on devices, which `KILN_MANAGED=off` forbids.
bool isHeapResident() noexcept;
/// For a kernel that was built with `MANAGED`: says once why there is no such heap.
void warnIfHeapIsMissing();

/// Keeps the large block that this address lies in, if any, off all devices.
void keepOnHost(const void* address, const char* caller) noexcept;

/// While one lives, the memory that it was given is on the host, and stays there. Whatever hands
/// users' memory to the system or to a driver needs one, since they cannot take a page fault.
class HostPins {
public:
  HostPins() = default;
  HostPins(const HostPins&) = delete;
  HostPins& operator=(const HostPins&) = delete;
  ~HostPins();

  void add(Interval addresses, PageAccess access, const char* caller) {
    if (!addresses.clippedTo(heapArena).empty()) addBlocks(addresses, access, caller);
  }

private:
  void addBlocks(Interval addresses, PageAccess access, const char* caller);

  std::vector<HeapBlock*> blocks_;
};

/// While one lives, the thread runs Kiln's or a driver's code, and none of the user's. It is in the
/// default floating-point mode; see also `ManagedHeap::beginOwnWork`.
class OwnWork {
public:
  OwnWork() noexcept {
    if (heap_ != nullptr) heap_->beginOwnWork();
  }
  OwnWork(const OwnWork&) = delete;
  OwnWork& operator=(const OwnWork&) = delete;
  ~OwnWork() {
    if (heap_ != nullptr) heap_->endOwnWork();
  }

private:
  FloatScope scope_ = FloatScope::inDefaultMode();
  ManagedHeap* heap_ = managedHeap();
};

/// `steady_clock::now()`, which under `MANAGED` would wait for this thread's launches.
std::chrono::steady_clock::time_point steadyNow() noexcept;

} // namespace kiln::detail
