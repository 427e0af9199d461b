// Which of a kernel's SIMD routines this process may run.
#pragma once

#include <kiln/detail/descriptor.hpp>

#include <optional>
#include <string_view>

namespace kiln::detail {

/// As `KILN_SIMD` says, or `overrideSimd`.
struct alignas(4) SimdSetting {
  bool isOff = false;
  /// A set that was named is used for every launch that can use it, however small.
  bool isForced = false;
  bool isNarrowOnly = false;
  InstructionSet set = InstructionSet::Baseline;
};

SimdSetting simdSetting();
std::string_view nameOf(InstructionSet set);

using SimdFunction = std::int64_t (*)(SimdCall*);

/// Finds the routine's imports first. Null if there is no such routine, or an import is missing.
SimdFunction loadRoutine(const SimdCode& code, const SimdRoutine& routine);

} // namespace kiln::detail
