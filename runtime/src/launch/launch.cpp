#include "launch/launch.hpp"

#include "cpu/host_devices.hpp"
#include "cpu/item_runner.hpp"
#include "cpu/simd_run.hpp"
#include "cpu/thread_pool.hpp"
#include "launch/device_run.hpp"
#include "launch/host_data.hpp"
#include "launch/openmp_guests.hpp"
#include "launch/stand_in.hpp"
#include "launch/warnings.hpp"
#include "plan/leeway.hpp"
#include "plan/lookup.hpp"
#include "queue/batching.hpp"
#include "queue/fuse_setting.hpp"
#include "support/log.hpp"
#include "support/managed_heap.hpp"
#include "support/process.hpp"
#include "support/statistics.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

std::int64_t microseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration_cast<std::chrono::microseconds>(time).count();
}

} // namespace

Launch::Launch(Kernel& kernel, KernelState& state, const Range& range, int passes, bool wantsAsync)
    : state_(state), binding_(KernelAccess::binding(kernel)), descriptor_(findDescriptor(binding_)),
      job_(kernel, descriptor_, range, passes, state.progress),
      choice_(chooseDevice(state.device, descriptor_, job_.name(), job_.floatEnvironment())),
      // A kernel that waited for a queue's thread could be waiting for itself.
      isAsync_(wantsAsync && choice_.first->kind != DeviceKind::Sequential &&
               !ItemRunner::isInsideKernel()),
      residency_(state.isExplicit ? &state.residency : nullptr) {
  if (descriptor_ != nullptr && descriptor_->wantsManagedHeap) warnIfHeapIsMissing();
  // A fiber's stack may be a heap block, and hold the kernel's data.
  keepOnHost(__builtin_frame_address(0), "a stack");
  if (!choice_.isRace || job_.isEmpty() || isExiting()) return;
  const OwnWork own;
  const std::span<DeviceInfo* const> devices = allDevices().first(choice_.fallbacks.size() + 1);
  race_ = &DeviceRace::of(job_, devices);
  choice_.first = &race_->next();
  choice_.fallbacks = {std::ranges::find(devices, choice_.first) + 1, devices.end()};
}

Footprint::Purpose Launch::purposeOfFootprint() const {
  using enum Footprint::Purpose;
  if (mayLend() && HeapLoan::isPossibleOn(*choice_.first)) return Lending;
  const bool staysOnHost = !choice_.first->isOpenCL() && residency_ == nullptr;
  return staysOnHost ? InPlace : Copying;
}

void Launch::enlist() {
  const Leeway::Planning planning;
  do {
    ticket_.reset();
    if (job_.translation() != nullptr && !job_.isEmpty()) {
      Ticket::awaitUnknownLaunches();
      footprint_.emplace(*job_.translation(), binding_.object, job_.range(), job_.passes(),
                         purposeOfFootprint());
    }
    ticket_.emplace(footprint_ ? &*footprint_ : nullptr, Ticket::Order{isAsync_, &queueDevice()});
    if (!footprint_ || !footprint_->hasRawArrays()) break;
    // An earlier launch may change a value that the extents were worked out from.
    isAsync_ ? ticket_->awaitHostMemory() : ticket_->start();
  } while (!areCurrent(*footprint_->windows(), *footprint_));
  if (!isAsync_ || !footprint_) return;

  for (std::size_t index = 0; index < footprint_->regionCount(); ++index) {
    auto* handle = reinterpret_cast<BufferHandle*>(footprint_->extent(index).begin);
    if (footprint_->region(index).source != Source::Buffer || handle == nullptr) continue;
    buffers_.push_back(BufferStorage::of(handle).share());
    handle->hostOwns.store(false, std::memory_order_relaxed);
  }
  ticket_->awaitHostMemory();
  try {
    if (choice_.first->isOpenCL()) planFor(*choice_.first);
  } catch (const DeviceError&) {
    layout_.reset(); // `run` meets the error again, and falls back.
  }
}

/// What stays on a device in explicit mode must be whole.
void Launch::planFor(const DeviceInfo& device) {
  if (residency_ != nullptr && footprint_->hasRawArrays()) {
    for (const Windows::Input& input : footprint_->windows()->loads) {
      const Region& region = footprint_->region(input.region);
      if (region.isObject || isRawArray(region)) continue;
      throw DeviceError(concat("the bounds of its pointers depend on '", region.name,
                               "', which stays on the device in explicit mode"));
    }
  }
  layout_ = planLayout(*footprint_, job_.range(),
                       residency_ != nullptr     ? Narrowing::Never
                       : device.sharesHostMemory ? Narrowing::ToAvoidOverlap
                                                 : Narrowing::Always);
}

void Launch::run(Return when) {
  // A race times its launches, and explicit mode keeps memory that the kernel object owns.
  if (race_ == nullptr && residency_ == nullptr && footprint_) return_ = when;
  profile_.device = Device(*choice_.first);
  std::optional<FloatScope> asOnLaunchingThread;
  if (isAsync_) asOnLaunchingThread.emplace(job_.floatEnvironment());
  if (ticket_) ticket_->start();
  try {
    std::unique_lock lock(state_.residencyMutex, std::defer_lock);
    if (residency_ != nullptr) lock.lock();
    if (race_ != nullptr) {
      runInRace();
    } else if (!job_.isEmpty()) {
      settlePoolChoice();
      runWithFallback();
    }
  } catch (...) {
    publishProfile();
    throw;
  }
  if (isDebugLogged() && queued_) {
    logDebug("queued '", job_.name(), "' on ", profile_.device.getName(), ": range ",
             job_.format(job_.size()), ", ", job_.passes(), " passes, ", profile_.bytesToDevice,
             " bytes up");
  } else if (isDebugLogged()) {
    logDebug("ran '", job_.name(), "' on ", profile_.device.getName(), ": range ",
             job_.format(job_.size()), ", ", state_.progress.pass.load() + 1, " of ", job_.passes(),
             " passes in ", microseconds(profile_.kernelTime), " us, ", profile_.bytesToDevice,
             " bytes up, ", profile_.bytesFromDevice, " down",
             profile_.fallbackReason.empty() ? "" : "; ", profile_.fallbackReason);
  }
  publishProfile();
}

void Launch::runInRace() {
  const auto start = steadyNow();
  runWithFallback();
  const OwnWork own;
  const std::chrono::duration<double> time = steadyNow() - start;
  if (job_.isCancelled()) return;
  profile_.isTuning |=
      race_->record(*choice_.first, profile_, time.count(), job_.range().getItemCount());
}

/// Tells the user why the pool is ahead of OpenCL, or puts it back if it cannot stand in.
void Launch::settlePoolChoice() {
  if (Leeway::followsData() && choice_.first->isOpenCL() && footprint_ &&
      !mayHaveDataOnDevice(*footprint_))
    choice_ = {&threadPoolDevice()};
  const std::span<DeviceInfo* const> usual = choice_.passedOver;
  switch (choice_.poolReason) {
  case DeviceChoice::PoolReason::None: return;
  case DeviceChoice::PoolReason::NotTranslated:
    profile_.fallbackReason = "the kernel was not translated";
    return warnOfNoTranslation(job_, *usual.front());
  case DeviceChoice::PoolReason::Rounding:
    profile_.fallbackReason = "the thread does not round to nearest";
    return warnOfPoolForRounding(job_, *usual.front());
  case DeviceChoice::PoolReason::StandIn:
    if (const char* obstacle = footprint_ ? obstacleToStandIn(job_, *footprint_) : nullptr) {
      logDebug("kernel '", job_.name(), "' stays on ", usual.front()->name, ": ", obstacle);
      choice_ = {usual.front(), usual.subspan(1)};
    }
  }
}

void Launch::runWithFallback() {
  DeviceInfo* device = choice_.first;
  for (auto next = choice_.fallbacks.begin();; device = *next++) {
    try {
      return runOn(*device);
    } catch (const LostWork&) {
      throw;
    } catch (const DeviceError& error) {
      if (!areInputsIntact_) {
        throw DeviceError(concat("kernel '", job_.name(), "' failed on ", device->name,
                                 " after it had begun to change its data: ", error.what()));
      }
      const std::string reason = cannotRun(job_.name(), *device, error);
      if (!profile_.fallbackReason.empty()) profile_.fallbackReason += "; ";
      if (next == choice_.fallbacks.end()) throw DeviceError(profile_.fallbackReason + reason);
      profile_.fallbackReason += reason;
      warnOfFallback(descriptor_, *device, reason, **next);
    }
  }
}

void Launch::runOn(DeviceInfo& device) {
  profile_.device = Device(device);
  profile_.mergedItems = {1, 1, 1};
  profile_.isStaged = false;
  if (!device.isOpenCL()) return runOnHostDevice(device);
  if (footprint_ && !layout_) {
    const Leeway::Planning planning;
    planFor(device);
  }
  runOnOpenCL(static_cast<ClDevice&>(device));
}

bool Launch::mayHoldOnPool() const {
  if (return_ != Return::Early || fuseSetting() == FuseSetting::Off) return false;
  // Its machine code has to outlive the call.
  return !descriptor_->usesGroups && descriptor_->simdCode.accumulators.empty() &&
         descriptor_->plain.failureSites.empty() && descriptor_->plain.printFormats.empty() &&
         isInExecutable(descriptor_);
}

bool Launch::tryHoldOnPool(const Layout& layout, int pass, const LaneLaunch& launch) {
  const auto usesHostMemory = [](const Block& block) {
    return block.kind != Block::Kind::Buffer && block.needsMemory();
  };
  // One that is too short to share out wakes no thread and stays in a cache, so it cannot gain.
  const bool isShort =
      launch.threads == 1 && ThreadPool::size() > 1 && fuseSetting() != FuseSetting::Always;
  if (isShort || std::ranges::any_of(layout.blocks, usesHostMemory) ||
      layout.variant != &descriptor_->plain) {
    releaseHeld();
    return false;
  }
  QuickVector<Operand> operands = operandsOf(layout);
  setPass(operands, pass);
  for (Operand& operand : operands) {
    if (operand.buffer == nullptr) continue;
    operand.word = std::int64_t(addressOf(operand.buffer));
    operand.buffer->hostOwns.store(false, std::memory_order_relaxed);
  }
  if (!tryHold({*descriptor_, *layout.variant, job_.size()}, operands, launch)) return false;
  if (!queued_) queued_ = {{}, false, steadyNow()};
  noteBatchUses({});
  return true;
}

void Launch::runOnHostDevice(const DeviceInfo& device) {
  LaneHolder hold;
  if (device.kind == DeviceKind::ThreadPool && mayHoldOnPool()) {
    releaseHeldUnlessOn(device);
    hold = [this](const auto&... offered) { return tryHoldOnPool(offered...); };
  } else {
    releaseHeld();
  }
  HostPins pins;
  bringDataToHost(device, pins);
  const char* obstacle = descriptor_ != nullptr ? "it is KILN_HOST_ONLY" : "it was not translated";
  const bool wantsChecks = footprint_ ? isChecked(*descriptor_) : settings().checkIndices;
  // The sequential device is for debuggers, so it leaves the host compiler's code only for checks.
  if (footprint_ && (device.kind == DeviceKind::ThreadPool || wantsChecks)) {
    const bool mustUseLanes =
        choice_.poolReason == DeviceChoice::PoolReason::StandIn && needsTranslatedCode(job_);
    obstacle =
        tryRunInLanes(device, job_, *footprint_,
                      mustUseLanes ? SimdUse::WherePossible : SimdUse::WhereFaster, profile_, hold);
    if (obstacle == nullptr) return;
    logDebug("kernel '", job_.name(), "' runs the host compiler's code: ", obstacle);
  }
  if (wantsChecks) warnOfNoChecks(job_, obstacle);
  releaseHeld();
  runOnHost(device, job_, profile_);
}

bool Launch::mayQueueOn(const ClDevice& device, const Layout& layout) const {
  if (return_ == Return::WhenDone || isExiting()) return false;
  if (return_ == Return::EarlyIfShort) {
    const std::lock_guard lock(state_.mutex);
    if (job_.passes() > 1 || job_.range().getItemCount() > state_.shortItems) return false;
  }
  return DeviceRun::canQueue(device, layout);
}

void Launch::runOnOpenCL(ClDevice& device) {
  if (!job_.floatEnvironment().roundsToNearest()) warnOfIgnoredRounding(job_, device);
  const OwnWork own;
  if (HeapLoan::isPossibleOn(device)) inviteOpenMpGuests();
  Context& context = device.open();
  for (bool isRetry = false;; isRetry = true) {
    HeapLoan heap(context, *layout_);
    try {
      return attemptOn(context, heap);
    } catch (const DeviceError& error) {
      releaseHeld(); // It may keep dropped `Buffer`s alive.
      if (!areInputsIntact_) heap.spoil(error.what());
      // Drivers allocate lazily, so any call may be the one to find that the device is full.
      const auto* call = dynamic_cast<const ClError*>(&error);
      if (!areInputsIntact_ || call == nullptr || !call->isOutOfMemory()) throw;
      const bool hasEvicted = heap.tryMakeRoom();
      if ((!context.pool().trim() || isRetry) && !hasEvicted) throw;
    }
  }
}

void Launch::attemptOn(Context& context, HeapLoan& heap) {
  Backlog& backlog = context.backlog();
  heap.begin(mayLend(), profile_);
  const bool isQueued = mayQueueOn(context.device(), heap.layout());
  const bool isBatched = isQueued && return_ == Return::Early;
  const bool mayHold = isBatched && !heap.needsLaunchSent();
  mayHold ? releaseHeldUnlessOn(context.device()) : releaseHeld();
  if (isBatched) noteBatchUses({&backlog, backlog.latest() + 1});
  // Outside a batch its time should be its own, and earlier events should not have to wait for it.
  if (!isQueued && return_ != Return::Early) backlog.settle();
  const Job job = job_.translatedAs(*layout_->kernel);
  DeviceRun run(context, job, heap.layout(), residency_, profile_,
                isQueued ? Pace::Queue : Pace::Wait);
  heap.checkSent();
  try {
    if (isQueued) {
      const auto start = steadyNow();
      queued_ = {{&backlog, run.queue(mayHold)},
                 !mayHold,
                 start + profile_.compileTime + profile_.transferTime};
    } else {
      run.execute(return_ == Return::Early);
    }
    heap.commit(profile_);
  } catch (const DeviceError&) {
    areInputsIntact_ = run.areInputsIntact();
    throw;
  } catch (...) {
    areInputsIntact_ = run.areInputsIntact();
    if (!areInputsIntact_) heap.commit(profile_);
    throw;
  }
}

void Launch::bringDataToHost(const DeviceInfo& device, HostPins& pins) {
  if (!footprint_) return;
  useOnHost(*footprint_, device, pins, profile_);
  if (residency_ == nullptr || residency_->empty()) return;
  try {
    if (!layout_) planFor(device);
  } catch (const DeviceError&) {
    // There is no telling what the kernel reaches.
    residency_->get(IntervalList({{0, SIZE_MAX}}), profile_);
    return residency_->clear();
  }
  for (const Block& block : layout_->blocks) residency_->reuse(nullptr, block, profile_);
}

void Launch::publishProfile() {
  buffers_.clear();
  if (!job_.isEmpty()) countLaunch(job_.name(), profile_);
  if (!DeviceInfo::of(profile_.device).sharesHostMemory)
    Leeway::countDeviceLaunch(profile_.bytesToDevice + profile_.bytesFromDevice);
  const std::lock_guard lock(state_.mutex);
  if (!queued_ && profile_.device.isOpenCL() && job_.passes() == 1) {
    constexpr std::chrono::microseconds shortTime{100};
    const bool isShort = profile_.kernelTime < shortTime;
    state_.shortItems = isShort ? std::max(state_.shortItems, job_.range().getItemCount()) : 0;
  }
  state_.queued = queued_;
  state_.profile = std::move(profile_);
}

} // namespace kiln::detail
