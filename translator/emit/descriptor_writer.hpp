#pragma once

#include "cpu/simd_unit.hpp"
#include "emit/opencl_writer.hpp"
#include "model/device_unit.hpp"
#include "model/lowered_kernel.hpp"

namespace kiln::translator {

struct TranslatedKernel {
  const Kernel& kernel;
  LoweredKernel lowered; ///< Empty for a host-only kernel.
  std::array<OpenClSource, modeCount> sources;
  std::optional<VariantIr> plainIr = {};
  SimdKernel simd = {};
  /// For a kernel with raw arrays, the text of the IR for their bounds.
  std::string boundsIr = {};
  /// As in the descriptor.
  std::string standInIr = {};
};

/// The C++ that ends a rewritten unit: its `detail::Unit`, the code that links that in, and the
/// host compiler's checks.
std::string writeDescriptors(const std::vector<TranslatedKernel>& kernels, const DeviceUnit& unit,
                             const LinkedCode& code);

} // namespace kiln::translator
