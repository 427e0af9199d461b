#pragma once

#include "cpu/lane_launch.hpp"
#include "heap/heap_loan.hpp"
#include "launch/device_choice.hpp"
#include "launch/kernel_state.hpp"
#include "launch/scheduler.hpp"
#include "memory/buffer_storage.hpp"
#include "plan/job.hpp"
#include "plan/layout.hpp"
#include "tune/device_race.hpp"

#include <optional>
#include <vector>

namespace kiln::detail {

/// One call of `execute` or `executeAsync`, from finding the kernel's code to its last fallback.
class Launch {
public:
  /// Checks the range and picks a device.
  Launch(Kernel& kernel, KernelState& state, const Range& range, int passes, bool wantsAsync);

  /// Whether `run` belongs on the device's own thread. Otherwise the caller must run it.
  [[nodiscard]] bool isAsync() const noexcept { return isAsync_; }
  /// The device whose order of launches this one keeps, even if the pool has been put ahead of it.
  [[nodiscard]] DeviceInfo& queueDevice() const noexcept {
    return choice_.passedOver.empty() ? *choice_.first : *choice_.passedOver.front();
  }

  /// On the caller's thread: reads what the kernel object points to, and takes a place in the
  /// scheduler's order.
  void enlist();
  enum class Return : std::uint8_t {
    WhenDone,
    Early,        ///< As in a `Batch`: it may be queued or held, if it leaves nothing on the host.
    EarlyIfShort, ///< It may be queued if it is known to be short, as waits cannot tell launches
                  ///< apart.
  };
  /// Waits for its turn, runs, and leaves its profile in the kernel's state. Later launches go on
  /// waiting until this object is destroyed.
  void run(Return when);
  /// After `run`: what it left in a queue, if anything.
  [[nodiscard]] QueuedWork queuedWork() const { return queued_ ? queued_->work : QueuedWork(); }

private:
  [[nodiscard]] Footprint::Purpose purposeOfFootprint() const;
  void planFor(const DeviceInfo& device);
  void runInRace();
  void settlePoolChoice();
  void runWithFallback();
  void runOn(DeviceInfo& device);
  void runOnOpenCL(ClDevice& device);
  void attemptOn(Context& context, HeapLoan& heap);
  void runOnHostDevice(const DeviceInfo& device);
  [[nodiscard]] bool mayQueueOn(const ClDevice& device, const Layout& layout) const;
  [[nodiscard]] bool mayLend() const noexcept {
    return residency_ == nullptr && job_.passes() <= HeapLoan::mostPasses;
  }
  [[nodiscard]] bool mayHoldOnPool() const;
  bool tryHoldOnPool(const Layout& layout, int pass, const LaneLaunch& launch);
  void bringDataToHost(const DeviceInfo& device, HostPins& pins);
  void publishProfile();

  KernelState& state_;
  Binding binding_;
  const KernelDescriptor* descriptor_;
  Job job_;
  DeviceChoice choice_;
  bool isAsync_;
  Residency* residency_;
  DeviceRace* race_ = nullptr;
  std::optional<Footprint> footprint_;
  std::optional<Ticket> ticket_;
  std::optional<Layout> layout_;
  /// An asynchronous launch keeps its buffers alive, whatever happens to the caller's copies.
  std::vector<BufferStorage::Reference> buffers_;
  Profile profile_;
  Return return_ = Return::WhenDone;
  std::optional<KernelState::Queued> queued_;
  bool areInputsIntact_ = true;
};

} // namespace kiln::detail
