#include "support/float_environment.hpp"

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace kiln::detail {

namespace {

#if defined(__x86_64__)

// The low half is MXCSR without its flags. The high half is the x87 control word, for long double.
constexpr std::uint32_t defaultMode = 0x037F'1F80;
constexpr std::uint32_t flushBits = 0x8040;
constexpr std::uint32_t roundingBits = 0x6000;
constexpr std::uint32_t flagBits = 0x3F;

std::uint16_t readX87Control() noexcept {
  std::uint16_t control = 0;
  asm volatile("fnstcw %0" : "=m"(control));
  return control;
}

void readRegisters(std::uint32_t& mode, std::uint32_t& flags) noexcept {
  const std::uint32_t sse = _mm_getcsr();
  mode = (sse & 0xFFFF & ~flagBits) | std::uint32_t{readX87Control()} << 16;
  flags = sse & flagBits;
}

void writeRegisters(std::uint32_t mode, std::uint32_t flags) noexcept {
  const auto control = static_cast<std::uint16_t>(mode >> 16);
  // An x87 flag that became unmasked would trap at the next instruction.
  if (control != readX87Control()) asm volatile("fnclex; fldcw %0" : : "m"(control));
  _mm_setcsr((mode & 0xFFFF) | flags);
}

std::uint32_t takeSeparateFlags() noexcept {
  std::uint16_t status = 0;
  asm volatile("fnstsw %0" : "=a"(status));
  if ((status & flagBits) != 0) asm volatile("fnclex");
  return status & flagBits;
}

#elif defined(__aarch64__)

// FPCR, whose FZ, FZ16 and FIZ bits flush.
constexpr std::uint32_t defaultMode = 0;
constexpr std::uint32_t flushBits = 0x0108'0001;
constexpr std::uint32_t roundingBits = 0x00C0'0000;

void readRegisters(std::uint32_t& mode, std::uint32_t& flags) noexcept {
  std::uint64_t control = 0;
  std::uint64_t status = 0;
  asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status));
  mode = static_cast<std::uint32_t>(control);
  flags = static_cast<std::uint32_t>(status);
}

void writeRegisters(std::uint32_t mode, std::uint32_t flags) noexcept {
  asm volatile("msr fpcr, %0; msr fpsr, %1"
               :
               : "r"(std::uint64_t{mode}), "r"(std::uint64_t{flags})
               : "memory");
}

#else

// Standard C++ knows only the rounding direction.
constexpr std::uint32_t defaultMode = FE_TONEAREST;
constexpr std::uint32_t flushBits = 0;
constexpr std::uint32_t roundingBits = ~0U;

void readRegisters(std::uint32_t& mode, std::uint32_t& flags) noexcept {
  mode = static_cast<std::uint32_t>(std::fegetround());
  flags = static_cast<std::uint32_t>(std::fetestexcept(FE_ALL_EXCEPT));
}

void writeRegisters(std::uint32_t mode, std::uint32_t flags) noexcept {
  std::fesetround(static_cast<int>(mode));
  std::feclearexcept(FE_ALL_EXCEPT);
  fesetexcept(static_cast<int>(flags));
}

#endif

#ifndef __x86_64__
std::uint32_t takeSeparateFlags() noexcept { return 0; }
#endif

} // namespace

FloatEnvironment FloatEnvironment::current() noexcept {
  FloatEnvironment found(0, 0);
  readRegisters(found.mode_, found.flags_);
  return found;
}

FloatEnvironment FloatEnvironment::gather() noexcept {
  const Flags separate = takeSeparateFlags();
  const FloatEnvironment whole = current().withFlags(separate);
  if (separate != 0) whole.install();
  return whole;
}

void FloatEnvironment::install() const noexcept { writeRegisters(mode_, flags_); }

FloatEnvironment FloatEnvironment::withDefaultMode() const noexcept {
  return {defaultMode, flags_};
}

bool FloatEnvironment::roundsToNearestWithoutTraps() const noexcept {
  return (mode_ & ~flushBits) == defaultMode;
}

bool FloatEnvironment::roundsToNearest() const noexcept {
  return (mode_ & roundingBits) == (defaultMode & roundingBits);
}

} // namespace kiln::detail
