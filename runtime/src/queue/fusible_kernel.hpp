#pragma once

#include "fuse/access_forms.hpp"

#include <kiln/detail/descriptor.hpp>

#include <string>

namespace kiln::detail {

/// What fusion needs of a kernel, in memory of its own: a held launch may outlast the shared
/// library that it came from.
struct FusibleKernel {
  explicit FusibleKernel(const KernelDescriptor& descriptor);

  /// Why a launch with this variant cannot be fused, or null.
  static const char* obstacleTo(const KernelDescriptor& descriptor, const Variant& variant);

  std::string name;
  ir::Kernel code;
  ir::AccessAnalysis accesses;
  /// It is a `reduce`, which can only end a sequence.
  bool standsIn;
  bool fastMath;
  bool usesDouble;
  bool usesLongAtomics;
  std::uint64_t privateBytes;
  std::uint64_t constantBytes;
};

} // namespace kiln::detail
