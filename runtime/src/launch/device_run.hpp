#pragma once

#include "launch/placements.hpp"
#include "opencl/report_buffer.hpp"
#include "plan/job.hpp"
#include "queue/stream.hpp"

#include <optional>

namespace kiln::detail {

/// One attempt to run a job on an OpenCL device.
class DeviceRun {
public:
  /// Whether a launch can be left in the queue: nothing that it does has to come back to the host.
  static bool canQueue(const ClDevice& device, const Layout& layout);

  /// `residency` is null outside explicit mode, which cannot be queued.
  DeviceRun(Context& context, const Job& job, const Layout& layout, Residency* residency,
            Profile& profile, Pace pace);

  /// With `Pace::Wait`: uploads, runs every pass, and downloads. If it `isBatched`, one wait may
  /// cover the earlier work, the kernel and a small result, and counts as the kernel's time.
  void execute(bool isBatched);
  /// With `Pace::Queue`: uploads, and queues every pass. If it `mayHold` them, it gives a mark that
  /// comes before theirs; otherwise the last one's.
  Backlog::Mark queue(bool mayHold);
  /// After either has thrown a `DeviceError`: whether the data is as it was before, so that the job
  /// can be tried again.
  [[nodiscard]] bool areInputsIntact() const noexcept { return areInputsIntact_; }

private:
  void prepare();
  void chooseProgram();
  const Grid& findPlainProgram();
  void bindOperands();
  /// Calls `passes`, and then records or undoes what they wrote.
  void runAndCollect(const auto& passes);

  void runPasses(bool isBatched);
  [[nodiscard]] bool tryHoldPass();

  Context& context_;
  const Job& job_;
  const Layout& layout_;
  Profile& profile_;
  ConstantSpace space_ = ConstantSpace::Constant;
  LaunchSummary summary_;
  Dispatch dispatch_;
  /// Found when first needed, which may be never.
  BuiltKernel* plain_ = nullptr;
  std::optional<Grid> plainGrid_;
  std::size_t scratchBytes_ = 0; ///< Local memory for the group functions.
  Placements placements_;
  std::optional<ReportBuffer> report_;
  bool hasStarted_ = false;
  bool areInputsIntact_ = true;
  /// Last, so that it waits for the queue before the memory above is freed.
  Transfers transfers_;
};

} // namespace kiln::detail
