#include "queue/stream.hpp"

#include "cpu/host_devices.hpp"
#include "queue/device_fusion.hpp"
#include "queue/fuse_setting.hpp"
#include "queue/pool_fusion.hpp"
#include "support/log.hpp"
#include "support/managed_heap.hpp"
#include "support/process.hpp"

#include <pthread.h>

#include <algorithm>
#include <set>

namespace kiln::detail {

namespace {

/// Its lock is held only during `OwnWork`.
class Stream {
public:
  bool tryHold(const Offer& offer, const Dispatch& dispatch,
               std::span<const SmallCopies::Memory> copies) {
    const std::lock_guard lock(mutex_);
    const bool isHeld = join(offer, dispatch.context->device(), dispatch.operands);
    context_ = dispatch.context;
    if (!isHeld) return false;
    dispatches_.push_back(dispatch);
    copies_.insert(copies_.end(), copies.begin(), copies.end());
    if (isComplete() && !awaitsDeadArrays(sequence_)) release();
    return true;
  }

  bool tryHold(const Offer& offer, std::span<const Operand> operands, const LaneLaunch& launch) {
    const std::lock_guard lock(mutex_);
    const bool isHeld = join(offer, threadPoolDevice(), operands);
    context_ = nullptr;
    if (isHeld) lanes_.push_back(launch);
    return isHeld;
  }

  void endUnlessOn(const DeviceInfo* device) noexcept {
    const DeviceInfo* const current = device_.load();
    if (current == nullptr || current == device) return;
    const OwnWork own;
    const std::lock_guard lock(mutex_);
    end();
  }

  /// Leaves a device's sequence alone: its driver may be forking under this very lock.
  void endOnPool() noexcept {
    if (device_ == &threadPoolDevice()) endUnlessOn(nullptr);
  }

  void finishAtExit(Backlog& backlog) {
    const std::lock_guard lock(mutex_);
    backlogs_.insert(&backlog);
  }

  void finish() noexcept {
    const OwnWork own;
    const std::lock_guard lock(mutex_);
    end();
    for (Backlog* backlog : backlogs_) backlog->settle();
  }

private:
  /// Null if it cannot be fused.
  FusibleKernel* kernelOf(const Offer& offer) {
    const void* const identity = identityOf(offer.descriptor);
    const char* obstacle = FusibleKernel::obstacleTo(offer.descriptor, offer.variant);
    if (std::ranges::max(offer.size) > longestMergedRange) obstacle = "the range is too long";
    if (obstacle == nullptr) return &kernels_.try_emplace(identity, offer.descriptor).first->second;
    if (isDebugLogged() && loggedObstacles_.emplace(identity, obstacle).second)
      logDebug("'", offer.descriptor.name, "' is not fused: ", obstacle);
    return nullptr;
  }

  /// Adds the launch to the sequence, or starts another. Says whether to hold it.
  bool join(const Offer& offer, const DeviceInfo& device, std::span<const Operand> operands) {
    FusibleKernel* const kernel = fuseSetting() != FuseSetting::Off ? kernelOf(offer) : nullptr;
    if (kernel == nullptr) {
      end();
      return false;
    }
    const Sequence::Launch launch{device, *kernel, offer.size, operands};
    std::optional<Sequence::Position> next = sequence_.tryExtend(launch);
    if (!next && !sequence_.empty()) {
      end();
      next = sequence_.tryExtend(launch);
    }
    if (!next) return false;
    const bool isWanted = fuseSetting() == FuseSetting::Always ||
                          (next->isLoop ? next->node->looped.isUseful : next->node->useful > 0);
    const bool isHeld = isWanted && (sequence_.empty() || isHolding());
    if (!isHeld) release();
    sequence_.append(launch, *next);
    device_ = &device;
    return isHeld;
  }

  /// If so, it holds all of the sequence.
  [[nodiscard]] bool isHolding() const { return !dispatches_.empty() || !lanes_.empty(); }

  /// Whether no longer sequence is worth waiting for.
  [[nodiscard]] bool isComplete() const {
    const HistoryNode& node = sequence_.node();
    return fuseSetting() != FuseSetting::Always && node.once.isUseful && node.useful == 1;
  }

  void release() noexcept {
    if (!isHolding()) return;
    if (!dispatches_.empty()) sendToDevice(sequence_, dispatches_);
    if (!lanes_.empty()) runOnPool(sequence_, lanes_);
    dispatches_.clear();
    copies_.clear();
    lanes_.clear();
  }

  void end() noexcept {
    if (sequence_.empty()) return;
    if (sequence_.wholeLength() > 1)
      context_ != nullptr ? learnOnDevice(*context_, sequence_) : learnOnPool(sequence_);
    release();
    sequence_.clear();
    device_ = nullptr;
  }

  std::mutex mutex_;
  /// The sequence's, so that most callers need no lock. Null if it is empty.
  std::atomic<const DeviceInfo*> device_{nullptr};
  Sequence sequence_;
  /// Null on the pool.
  Context* context_ = nullptr;
  std::vector<Dispatch> dispatches_;
  std::vector<SmallCopies::Memory> copies_;
  std::vector<LaneLaunch> lanes_;

  std::map<const void*, FusibleKernel> kernels_;
  std::set<std::pair<const void*, const char*>> loggedObstacles_;
  std::set<Backlog*> backlogs_;
};

} // namespace

bool tryHold(const Offer& offer, const Dispatch& dispatch,
             std::span<const SmallCopies::Memory> copies) {
  return perProcess<Stream>().tryHold(offer, dispatch, copies);
}

bool tryHold(const Offer& offer, std::span<const Operand> operands, const LaneLaunch& launch) {
  // A child would otherwise find `Buffer`s on the host that lack the held launches' results.
  static const bool isWatched =
      pthread_atfork([] { perProcess<Stream>().endOnPool(); }, nullptr, nullptr) == 0;
  const OwnWork own;
  return isWatched && perProcess<Stream>().tryHold(offer, operands, launch);
}

void releaseHeld() noexcept { perProcess<Stream>().endUnlessOn(nullptr); }

void releaseHeldUnlessOn(const DeviceInfo& device) noexcept {
  perProcess<Stream>().endUnlessOn(&device);
}

void finishAtExit(Backlog& backlog) {
  perProcess<Stream>().finishAtExit(backlog);
  beforeExit([]() noexcept { perProcess<Stream>().finish(); });
}

} // namespace kiln::detail
