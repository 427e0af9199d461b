// Conversions of `_Float16`, which is kept as the low 16 bits of an integer.
#pragma once
#pragma GCC system_header

namespace kiln_lib {

/// Rounds to the nearest, and a tie to the even one. `Digits` counts the bits after the point.
template <int Digits, int Bias, class Bits>
unsigned roundToHalf(Bits bits) {
  constexpr int width = 8 * sizeof(Bits);
  constexpr Bits one = Bits{1} << Digits;
  const auto sign = static_cast<unsigned>(bits >> (width - 16)) & 0x8000;
  const Bits magnitude = bits << 1 >> 1;
  const int exponent = static_cast<int>(magnitude >> Digits) - Bias + 15;
  const Bits fraction = magnitude & (one - 1);
  if (magnitude > (Bits{2 * Bias + 1} << Digits))
    return sign | 0x7e00 | static_cast<unsigned>(fraction >> (Digits - 10));
  if (exponent > 30) return sign | 0x7c00;
  if (exponent < -10) return sign;
  // A carry out of the fraction goes on into the exponent, as it should.
  const Bits whole =
      exponent > 0 ? static_cast<Bits>(exponent) << Digits | fraction : one | fraction;
  const int dropped = Digits - 10 + (exponent > 0 ? 0 : 1 - exponent);
  const Bits belowHalf = (Bits{1} << (dropped - 1)) - 1;
  return sign | static_cast<unsigned>((whole + belowHalf + (whole >> dropped & 1)) >> dropped);
}

} // namespace kiln_lib

extern "C" {

float kiln_lib_halfToFloat(unsigned half) {
  const unsigned magnitude = half & 0x7fff;
  unsigned bits = (magnitude << 13) + (magnitude < 0x7c00 ? 112U << 23 : 224U << 23);
  if (magnitude < 0x400)
    bits = __builtin_bit_cast(unsigned, static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
  return __builtin_bit_cast(float,
                            (half & 0x8000) << 16 | bits | (magnitude > 0x7c00 ? 0x400000 : 0));
}

unsigned kiln_lib_floatToHalf(float value) {
  return kiln_lib::roundToHalf<23, 127>(__builtin_bit_cast(unsigned, value));
}

unsigned kiln_lib_doubleToHalf(double value) {
  return kiln_lib::roundToHalf<52, 1023>(__builtin_bit_cast(unsigned long, value));
}
}
