#pragma once

#include "analysis/regions.hpp"
#include "model/refusal.hpp"
#include "passes/inline/inliner.hpp"

namespace kiln::translator {

/// Takes kernels from the IR that Clang made to what the writer prints. pipeline.cpp lists the
/// passes in order.
class Pipeline {
public:
  /// `trace`, if not null, receives the IR after each pass.
  Pipeline(const DeviceUnit& unit, llvm::raw_ostream* trace)
      : unit_(unit), trace_(trace), inliner_(unit, simplifier_) {}

  /// For a kernel that cannot run on a device, throws a `Refusal` with all of the reasons.
  LoweredKernel lower(const Kernel& kernel);

private:
  /// The result is of no use if there are faults.
  LoweredKernel lowerVariants(const Kernel& kernel);
  void makeScalar(llvm::Function& function);
  void makeLegal(llvm::Function& function);
  void resolveCalls(llvm::Function& function, RegionTable& regions);
  void prepareVariant(LoweredVariant& variant, const Kernel& kernel);
  void finishVariant(LoweredVariant& variant, LoweredKernel& kernel, RegionTable& regions);
  /// Checks and traces the function as a pass has left it.
  void after(llvm::StringRef pass, const llvm::Function& function) const;

  const DeviceUnit& unit_;
  llvm::raw_ostream* trace_;
  Simplifier simplifier_;
  Inliner inliner_;
  Faults faults_; ///< Of the kernel in hand.
};

} // namespace kiln::translator
