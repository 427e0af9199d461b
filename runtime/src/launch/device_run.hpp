#pragma once

#include "memory/residency.hpp"
#include "opencl/grid.hpp"
#include "opencl/program.hpp"
#include "opencl/report_buffer.hpp"
#include "opencl/transfers.hpp"
#include "plan/job.hpp"
#include "plan/layout.hpp"
#include "tune/tuner.hpp"

#include <optional>
#include <vector>

namespace kiln::detail {

ConstantSpace chooseConstantSpace(Context& context, const KernelDescriptor& descriptor,
                                  const Layout& layout);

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
  /// A block's memory for this run.
  struct Placement {
    const DeviceMemory* memory = nullptr;
    DeviceMemory owned;
    bool isResident = false;
    /// For `Block::guardedResults`: their bytes as uploaded, and then as downloaded.
    std::vector<std::byte> guarded;
  };

  void chooseProgram();
  void checkCapacity() const;

  void place(const Block& block, Placement& placement);
  const DeviceMemory& placeTable(const Block& block);
  [[nodiscard]] bool canUseInPlace(const Block& block) const;

  void runPasses();
  void setArguments(cl_kernel kernel) const;
  void enqueuePass(cl_kernel kernel, const Grid& grid, int pass);

  void commitDeviceWrites();
  void undoDeviceWrites();
  void downloadResults();

  Context& context_;
  const Job& job_;
  const Layout& layout_;
  Residency* residency_;
  Profile& profile_;
  ConstantSpace space_ = ConstantSpace::Constant;
  /// Null unless the items can be merged.
  Tuner* tuner_ = nullptr;
  LaunchSummary summary_;
  Choice choice_;
  std::size_t scratchBytes_ = 0; ///< Local memory for the group functions.
  std::vector<Placement> placements_;
  std::optional<ReportBuffer> report_;
  bool hasStarted_ = false;
  bool areInputsIntact_ = true;
  /// Last, so that it waits for the queue before the memory above is freed.
  Transfers transfers_;
};

} // namespace kiln::detail
