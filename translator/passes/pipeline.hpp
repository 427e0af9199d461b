#pragma once

#include "analysis/regions.hpp"
#include "model/refusal.hpp"
#include "passes/inline/inliner.hpp"

namespace kiln::translator {

/// Takes kernels from the IR that Clang made to what the writer prints. pipeline.cpp lists the
/// passes in order.
class Pipeline {
public:
  /// Gives the raw arrays of a kernel's plain variant whose indices come from data, but that are
  /// not open yet.
  using FindOpenArrays = std::vector<int> (*)(const LoweredKernel&);

  /// `trace`, if not null, receives the IR after each pass.
  Pipeline(const DeviceUnit& unit, FindOpenArrays findOpenArrays, llvm::raw_ostream* trace)
      : unit_(unit), findOpenArrays_(findOpenArrays), run_(trace),
        inliner_(unit, simplifier_, run_) {}

  /// For a kernel that cannot run on a device, throws a `Refusal` with all of the reasons. `check`
  /// may throw more of them, and is given the plain variant even if there are some already.
  LoweredKernel lower(const Kernel& kernel, llvm::function_ref<void(LoweredKernel&)> check);

private:
  /// If there are faults, the result has at most the plain variant.
  LoweredKernel lowerKernel(const Kernel& kernel);
  /// The regions keep the table's numbers.
  LoweredKernel lowerVariants(const Kernel& kernel, llvm::Function& entry, RegionTable& regions);

  // The stages, in order.
  void resolveCalls(llvm::Function& function, RegionTable& regions);
  void lowerToReport(LoweredVariant& variant, const Kernel& kernel, RegionTable& regions);
  void scalarize(llvm::Function& function);
  void legalize(llvm::Function& function);
  void finish(LoweredVariant& variant, LoweredKernel& kernel, RegionTable& regions);

  // The passes that run between the others.
  void inlineNewCalls(llvm::Function& function);
  void simplify(llvm::Function& function);
  void clean(llvm::Function& function);

  const DeviceUnit& unit_;
  FindOpenArrays findOpenArrays_;
  PassRunner run_;
  Simplifier simplifier_;
  Inliner inliner_;
  Faults faults_; ///< Of the kernel being lowered.
};

} // namespace kiln::translator
