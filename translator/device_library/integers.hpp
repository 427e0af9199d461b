// Integer operations that a device lacks, from ones that it has.
#pragma once
#pragma GCC system_header

namespace kiln_lib {

using Wide = unsigned __int128;

inline unsigned long high(Wide value) { return static_cast<unsigned long>(value >> 64); }
inline unsigned long low(Wide value) { return static_cast<unsigned long>(value); }
inline Wide magnitude(__int128 value) { return value < 0 ? -static_cast<Wide>(value) : value; }

inline Wide divide(Wide dividend, Wide divisor, Wide& remainder) {
  if (high(dividend) == 0 && high(divisor) == 0) {
    remainder = low(dividend) % low(divisor);
    return low(dividend) / low(divisor);
  }
  // The quotient's bits enter the dividend from the right as its own leave to the left.
  remainder = 0;
  for (int step = 0; step < 128; ++step) {
    const bool carried = remainder >> 127 != 0;
    remainder = remainder << 1 | dividend >> 127;
    dividend <<= 1;
    if (carried || remainder >= divisor) {
      remainder -= divisor;
      dividend |= 1;
    }
  }
  return dividend;
}

/// The bits that do not fit in 64 are kept as one sticky bit, so the result is rounded once.
template <class Real>
Real toReal(Wide value) {
  if (high(value) == 0) return static_cast<Real>(low(value));
  const int excess = 64 - __builtin_clzl(high(value));
  const bool inexact = value << (128 - excess) != 0;
  return static_cast<Real>(low(value >> excess) | inexact) *
         static_cast<Real>(1UL << (excess - 1)) * 2;
}

template <class Real>
Wide fromReal(Real value) {
  const Real scale = 0x1p64;
  const auto upper = static_cast<unsigned long>(value / scale);
  return Wide{upper} << 64 | static_cast<unsigned long>(value - static_cast<Real>(upper) * scale);
}

template <class Integer>
struct Division {
  Integer quotient;
  Integer remainder;
};

// Each is named for the instruction that it replaces. Wide operands go by reference, because the
// host's calling convention would split them.
extern "C" {

void kiln_lib_udiv(Wide& result, const Wide& left, const Wide& right) {
  Wide remainder = 0;
  result = divide(left, right, remainder);
}
void kiln_lib_urem(Wide& result, const Wide& left, const Wide& right) {
  divide(left, right, result);
}
void kiln_lib_sdiv(Wide& result, const __int128& left, const __int128& right) {
  kiln_lib_udiv(result, magnitude(left), magnitude(right));
  if ((left < 0) != (right < 0)) result = -result;
}
void kiln_lib_srem(Wide& result, const __int128& left, const __int128& right) {
  kiln_lib_urem(result, magnitude(left), magnitude(right));
  if (left < 0) result = -result;
}

#define KILN_LIB_CONVERSIONS(Real)                                                                 \
  void kiln_lib_uitofp_##Real(Real& result, const Wide& value) { result = toReal<Real>(value); }   \
  void kiln_lib_sitofp_##Real(Real& result, const __int128& value) {                               \
    result = toReal<Real>(magnitude(value));                                                       \
    if (value < 0) result = -result;                                                               \
  }                                                                                                \
  void kiln_lib_fptoui_##Real(Wide& result, const Real& value) { result = fromReal(value); }       \
  void kiln_lib_fptosi_##Real(Wide& result, const Real& value) {                                   \
    result = fromReal(value < 0 ? -value : value);                                                 \
    if (value < 0) result = -result;                                                               \
  }
KILN_LIB_CONVERSIONS(float)
KILN_LIB_CONVERSIONS(double)
#undef KILN_LIB_CONVERSIONS

Division<int> kiln_lib_div(int left, int right) { return {left / right, left % right}; }
Division<long> kiln_lib_ldiv(long left, long right) { return {left / right, left % right}; }
Division<long> kiln_lib_lldiv(long left, long right) { return kiln_lib_ldiv(left, right); }
}

} // namespace kiln_lib
