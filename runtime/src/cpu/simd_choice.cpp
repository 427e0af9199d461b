#include "cpu/simd_choice.hpp"

#include "support/log.hpp"

#include <kiln/detail/override_simd.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <array>

namespace kiln::detail {

namespace {

constexpr std::array<std::string_view, instructionSetCount> names{"baseline", "avx2", "avx512"};

InstructionSet bestInstructionSet() {
#ifdef __x86_64__
  __builtin_cpu_init();
  // No processor has these without the rest of their level.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")
               ? InstructionSet::Avx512
               : InstructionSet::Avx2;
#endif
  return InstructionSet::Baseline;
}

/// Removes the suffix that names it.
Form takeForm(std::string& text) {
  using Suffix = std::pair<std::string_view, Form>;
  for (const auto& [suffix, form] : {Suffix{",narrow", Form::Narrow}, {",scalar", Form::Scalar}}) {
    if (!text.ends_with(suffix)) continue;
    text.resize(text.size() - suffix.size());
    return form;
  }
  return Form::Wide;
}

std::optional<SimdSetting> parse(std::string_view given) {
  std::string text = lowerCase(given);
  const Form form = takeForm(text);
  const InstructionSet best = bestInstructionSet();
  if (text.empty() || text == "auto" || text == "off")
    return SimdSetting{text == "off", false, form, best};
  const auto set = std::ranges::find(names, text) - names.begin();
  if (set > static_cast<int>(best)) return std::nullopt;
  return SimdSetting{false, true, form, static_cast<InstructionSet>(set)};
}

std::atomic<SimdSetting>& current() {
  static std::atomic<SimdSetting> setting = [] {
    const std::optional<SimdSetting> parsed = parse(settings().simd);
    if (!parsed)
      logWarning("ignoring KILN_SIMD=", settings().simd,
                 ": expected auto, off, or an instruction set up to ",
                 nameOf(bestInstructionSet()));
    return parsed ? *parsed : *parse("auto");
  }();
  return setting;
}

void* findInLibraries(const char* name) {
  static void* const scalar = dlopen("libm.so.6", RTLD_NOW | RTLD_LOCAL);
  if (!std::string_view(name).starts_with("_ZGV"))
    return scalar != nullptr ? dlsym(scalar, name) : nullptr;
  static void* const vector = dlopen("libmvec.so.1", RTLD_NOW | RTLD_LOCAL);
  return vector != nullptr ? dlsym(vector, name) : nullptr;
}

/// It has no function if there is no such routine, or an import is missing.
LoadedRoutine loadRoutine(const SimdCode& code, const SimdRoutine& routine) {
  if (routine.width == 0) return {};
  for (SimdImport& import : routine.imports) {
    if (import.address.load(std::memory_order_acquire) != nullptr) continue;
    void* const address = findInLibraries(import.name);
    if (address == nullptr) return {};
    import.address.store(address, std::memory_order_release);
  }
  auto* const start = const_cast<std::byte*>(code.find() + routine.offset);
  return {&routine, reinterpret_cast<SimdFunction>(start)};
}

/// A kernel that has lanes may still lack a routine with checks.
const char* whyNoRoutine(const SimdCode& code) {
  if (code.obstacle != nullptr) return code.obstacle;
  return code.addresses == Addresses::Host ? "it follows pointers that lie in its data"
                                           : "it has no such code";
}

} // namespace

SimdSetting simdSetting() { return current().load(std::memory_order_relaxed); }

std::string_view nameOf(InstructionSet set) { return names[static_cast<std::size_t>(set)]; }

bool overrideSimd(std::string_view text) {
  const std::optional<SimdSetting> parsed = parse(text);
  if (parsed) current().store(*parsed, std::memory_order_relaxed);
  return parsed.has_value();
}

LoadedProgram loadProgram(const SimdCode& code, const SimdSetting& setting, bool isChecked) {
  if (setting.isOff) return {"KILN_SIMD is off"};
  auto set = isChecked ? 0 : static_cast<std::size_t>(setting.set);
  while (set > 0 && code.plain[set].narrow.width == 0) --set;
  const SimdRoutine& narrow = isChecked ? code.checked : code.plain[set].narrow;
  if (narrow.width == 0) return {whyNoRoutine(code)};

  LoadedProgram program{nullptr, static_cast<InstructionSet>(set), loadRoutine(code, narrow)};
  if (program.narrow.function == nullptr) return {"the C library lacks one of its functions"};
  if (isChecked) return program;
  program.wide = loadRoutine(code, code.plain[set].wide);
  program.scalar = loadRoutine(code, code.plain[set].scalar);
  program.laneDim = code.laneDim;
  program.stripWidth = code.stripWidth;
  program.isRepeatable = code.isRepeatable;
  return setting.form == Form::Wide ? program : program.in(setting.form);
}

LoadedProgram LoadedProgram::in(Form form) const {
  if (form == Form::Scalar && scalar.function != nullptr) return {nullptr, set, scalar};
  LoadedProgram program = *this;
  program.scalar = {};
  if (form != Form::Wide) program.wide = {};
  return program;
}

} // namespace kiln::detail
