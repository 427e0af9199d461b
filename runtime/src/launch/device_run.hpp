#pragma once

#include "launch/placements.hpp"
#include "opencl/grid.hpp"
#include "opencl/program.hpp"
#include "opencl/report_buffer.hpp"
#include "opencl/transfers.hpp"
#include "plan/job.hpp"
#include "plan/layout.hpp"
#include "tune/tuner.hpp"

#include <optional>

namespace kiln::detail {

/// One attempt to run a job on an OpenCL device.
class DeviceRun {
public:
  /// `residency` is null outside explicit mode.
  DeviceRun(Context& context, const Job& job, const Layout& layout, Residency* residency,
            Profile& profile);

  /// Uploads, runs every pass, and downloads.
  void execute();
  /// After `execute` has thrown a `DeviceError`: whether the data is as it was before, so that the
  /// job can be tried again.
  [[nodiscard]] bool areInputsIntact() const noexcept { return areInputsIntact_; }

private:
  void chooseProgram();
  void findPlainProgram();

  void runPasses();
  void setArguments(KernelArguments& kernel) const;
  void enqueuePass(BuiltKernel& built, const Grid& grid, int pass);

  Context& context_;
  const Job& job_;
  const Layout& layout_;
  Profile& profile_;
  ConstantSpace space_ = ConstantSpace::Constant;
  /// Null unless the items can be merged.
  Tuner* tuner_ = nullptr;
  LaunchSummary summary_;
  Choice choice_;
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
