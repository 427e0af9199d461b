// Which of a kernel's SIMD routines this process may run.
#pragma once

#include <kiln/detail/descriptor.hpp>

#include <optional>
#include <string_view>

namespace kiln::detail {

/// The routines that run a launch. A wide one leaves the edges to the narrow one.
enum class Form : std::uint8_t { Wide, Narrow, Scalar };
inline constexpr std::size_t formCount = 3;

/// As `KILN_SIMD` says, or `overrideSimd`.
struct alignas(4) SimdSetting {
  bool isOff = false;
  /// A set that was named is used for every launch that can use it, however small.
  bool isForced = false;
  Form form = Form::Wide;
  InstructionSet set = InstructionSet::Baseline;
};

SimdSetting simdSetting();
std::string_view nameOf(InstructionSet set);

using SimdFunction = std::int64_t (*)(SimdCall*);

struct LoadedRoutine {
  const SimdRoutine* routine = nullptr;
  SimdFunction function = nullptr;

  std::int64_t operator()(SimdCall& call) const {
    call.imports = routine->imports.data();
    return function(&call);
  }
};

struct LoadedProgram {
  /// If not null, why the kernel has nothing to run.
  const char* obstacle = nullptr;
  InstructionSet set = InstructionSet::Baseline;
  LoadedRoutine narrow = {};
  LoadedRoutine wide = {};   ///< May have no function.
  LoadedRoutine scalar = {}; ///< So may this.
  std::uint32_t laneDim = 0;
  std::uint32_t stripWidth = 0;
  bool isRepeatable = false;

  [[nodiscard]] bool hasChoice() const {
    return wide.function != nullptr || scalar.function != nullptr;
  }
  /// Without the routines that this form does not use. One that it lacks gives way to `narrow`.
  [[nodiscard]] LoadedProgram in(Form form) const;
};

/// The best routines that the setting allows, with their imports found.
LoadedProgram loadProgram(const SimdCode& code, const SimdSetting& setting, bool isChecked);

} // namespace kiln::detail
