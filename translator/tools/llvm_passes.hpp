// The passes on LLVM IR that kiln-opt can run, by the names that `--trace` prints.
#pragma once

#include "analysis/points_to.hpp"
#include "model/refusal.hpp"
#include "passes/inline/inliner.hpp"

namespace kiln::translator {

/// All that the pipeline would give a pass, for one function that is taken as a kernel.
struct PassContext {
  llvm::Function& function;
  DeviceUnit& unit;
  Simplifier& simplifier;
  Inliner& inliner;
  const Kernel& kernel;
  RegionTable& regions;
  LoweredKernel lowered = {};
  LoweredVariant variant = {};
  Faults faults = {};
  std::optional<PointsTo> analysis = {};

  /// Analyses the function as it now is. Its first argument is the kernel object.
  PointsTo& pointsTo();
};

struct LlvmPass {
  llvm::StringRef name;
  void (*run)(PassContext&);
};

llvm::ArrayRef<LlvmPass> llvmPasses();

} // namespace kiln::translator
