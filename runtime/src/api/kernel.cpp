#include <kiln/kernel.hpp>

#include "api/completion.hpp"
#include "launch/launch.hpp"
#include "launch/preparation.hpp"
#include "memory/transfer_log.hpp"
#include "plan/lookup.hpp"
#include "queue/batching.hpp"
#include "queue/stream.hpp"

namespace kiln {

using namespace detail;

namespace {

KernelState& stateIn(std::atomic<KernelState*>& slot) {
  KernelState* state = slot.load(std::memory_order_acquire);
  if (state == nullptr) {
    auto fresh = std::make_unique_for_overwrite<KernelState>();
    if (slot.compare_exchange_strong(state, fresh.get())) state = fresh.release();
  }
  return *state;
}

/// A binding exposes the object for a launch to write, but making one changes nothing.
const KernelDescriptor* descriptorOf(const Kernel& kernel) {
  return findDescriptor(KernelAccess::binding(const_cast<Kernel&>(kernel)));
}

IntervalList addressesOf(std::span<const ByteSpan> bytes) {
  std::vector<Interval> intervals;
  intervals.reserve(bytes.size());
  for (const auto part : bytes) {
    intervals.push_back({addressOf(part.data()), addressOf(part.data()) + part.size()});
  }
  return IntervalList(std::move(intervals));
}

/// Calls `move`, which is `Residency::put` or `get`, once the launches that use this host memory
/// are done. A `put` counts as a write too: the device's copy changes, under any launch that reads
/// it.
void moveResidents(KernelState& state, const IntervalList& addresses, const char* call,
                   void (Residency::*move)(const IntervalList&, Profile&)) {
  Ticket ticket(Claims{{addresses, addresses}, {}});
  ticket.start();
  const OwnWork own;
  const std::lock_guard lock(state.residencyMutex);
  Profile moved;
  (state.residency.*move)(addresses, moved);
  logTransfers(call, moved);
}

} // namespace

void detail::requireStandardLibrary() noexcept {}

Kernel::Kernel(const Kernel& other) {
  if (other.state_.load() != nullptr) *this = other;
}

Kernel::Kernel(Kernel&& other) noexcept { *this = std::move(other); }

Kernel& Kernel::operator=(const Kernel& other) {
  if (this == &other) return *this;
  const KernelState& theirs = stateIn(other.state_);
  KernelState& mine = stateIn(state_);
  waitForLaunches();
  mine.residency.clear();
  mine.device = theirs.device;
  mine.isExplicit = theirs.isExplicit;
  return *this;
}

Kernel& Kernel::operator=(Kernel&& other) noexcept {
  waitForLaunches();
  other.waitForLaunches();
  delete state_.exchange(other.state_.exchange(nullptr));
  return *this;
}

Kernel::~Kernel() {
  waitForLaunches();
  delete state_.load();
}

Kernel& Kernel::execute(const Range& range, int passes) {
  Launch launch(*this, stateIn(state_), range, passes, false);
  launch.enlist();
  beginManagedBatch();
  launch.run(isBatching() ? Launch::Return::Early : Launch::Return::WhenDone);
  return *this;
}

Event Kernel::executeAsync(const Range& range, int passes) {
  Event event;
  event.completion_ = new Completion(launchAsync(*this, stateIn(state_), range, passes));
  return event;
}

void Kernel::waitForLaunches() const noexcept {
  if (KernelState* state = state_.load(std::memory_order_acquire)) detail::waitForLaunches(*state);
}

Kernel& Kernel::setDevice(Device device) {
  stateIn(state_).device = &DeviceInfo::of(device);
  return *this;
}

Device Kernel::getDevice() const {
  const KernelDescriptor* descriptor = descriptorOf(*this);
  return Device(
      *chooseDevice(stateIn(state_).device, descriptor, kernelName(*this, descriptor)).first);
}

Kernel& Kernel::compile() {
  prepare(*this, descriptorOf(*this), stateIn(state_), Preparation::WithMerging);
  return *this;
}

int Kernel::getMaxGroupSize() const {
  return static_cast<int>(prepare(const_cast<Kernel&>(*this), descriptorOf(*this), stateIn(state_),
                                  Preparation::PlainOnly));
}

void Kernel::cancel() { ++stateIn(state_).progress.cancellations; }

int Kernel::getCurrentPass() const { return stateIn(state_).progress.pass.load(); }

Kernel& Kernel::setExplicit(bool isExplicit) {
  KernelState& state = stateIn(state_);
  if (state.isExplicit && !isExplicit) {
    waitForLaunches();
    if (!state.residency.empty()) {
      const Binding binding = kilnBinding();
      moveResidents(state, Claims::of({*findDescriptor(binding), binding.object}).host.all,
                    "setExplicit(false)", &Residency::get);
      state.residency.clear();
    }
  }
  state.isExplicit = isExplicit;
  return *this;
}

bool Kernel::isExplicit() const { return stateIn(state_).isExplicit; }

Kernel& Kernel::putBytes(std::span<const ByteSpan> bytes) {
  moveResidents(stateIn(state_), addressesOf(bytes), "put", &Residency::put);
  return *this;
}

Kernel& Kernel::getBytes(std::span<const ByteSpan> bytes) {
  moveResidents(stateIn(state_), addressesOf(bytes), "get", &Residency::get);
  return *this;
}

void Kernel::dispose() {
  KernelState& state = stateIn(state_);
  waitForLaunches();
  const OwnWork own;
  releaseHeld();
  state.residency.clear();
  if (!state.profile || !state.profile->device.isOpenCL()) return;
  const auto& device = static_cast<ClDevice&>(DeviceInfo::of(state.profile->device));
  if (Context* context = device.openedContext()) context->pool().trim();
}

Profile Kernel::getProfile() const {
  KernelState& state = stateIn(state_);
  state.awaitQueued();
  reportBatchLosses();
  {
    const std::lock_guard lock(state.mutex);
    if (state.profile) return *state.profile;
  }
  Profile none;
  none.device = getDevice();
  return none;
}

std::string Kernel::getSource() const {
  const KernelDescriptor* descriptor = descriptorOf(*this);
  if (descriptor == nullptr || descriptor->isHostOnly) return "";
  return preferredVariant(*descriptor).source;
}

Binding Kernel::kilnBinding() { return {}; }

IdParameters Kernel::kilnIdParameters() const { return {}; }

void Kernel::kilnRunTile(const Tile& tile) {
  HostItem& item = hostItem;
  for (int row = 0; row < tile.height; ++row) {
    item.axes[1].id = Coordinate{tile.y + row};
    for (int column = 0; column < tile.width; ++column) {
      item.axes[0].id = Coordinate{tile.x + column};
      run();
    }
  }
}

} // namespace kiln
