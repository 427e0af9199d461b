// Floating-point modes, as a user would set and observe them.
#pragma once

#include <array>
#include <cfenv>
#include <ostream>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace kiln::test {

struct FloatMode {
  int rounding = FE_TONEAREST;
  bool flushes = false;
  int traps = 0;

  static FloatMode current() {
#ifdef __x86_64__
    // glibc asks the x87 unit, so this is the only look at the unit that `float` uses.
    const unsigned sse = _mm_getcsr();
    const FloatMode mode{int(sse >> 3 & 0xC00), (sse & 0x8040) == 0x8040,
                         int(~sse >> 7 & FE_ALL_EXCEPT)};
    const bool unitsAgree = mode.rounding == std::fegetround() && mode.traps == fegetexcept();
    return unitsAgree ? mode : FloatMode{-1};
#else
    return {std::fegetround(), false, fegetexcept()};
#endif
  }

  void set() const {
    std::fesetenv(FE_DFL_ENV);
    std::fesetround(rounding);
    feenableexcept(traps);
#ifdef __x86_64__
    if (flushes) _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
  }

  friend bool operator==(const FloatMode&, const FloatMode&) = default;
  friend std::ostream& operator<<(std::ostream& out, const FloatMode& mode) {
    return out << "rounding " << mode.rounding << ", flushes " << mode.flushes << ", traps "
               << mode.traps;
  }
};

#ifdef __x86_64__
inline constexpr std::array<FloatMode, 3> unusualModes{
    {{.rounding = FE_DOWNWARD}, {.flushes = true}, {.traps = FE_ALL_EXCEPT}}};
#else
// Few other processors can trap.
inline constexpr std::array<FloatMode, 3> unusualModes{
    {{FE_DOWNWARD}, {FE_UPWARD}, {FE_TOWARDZERO}}};
#endif

class InFloatMode {
public:
  explicit InFloatMode(FloatMode mode) { mode.set(); }
  InFloatMode(const InFloatMode&) = delete;
  InFloatMode& operator=(const InFloatMode&) = delete;
  ~InFloatMode() { FloatMode{}.set(); }
};

} // namespace kiln::test
