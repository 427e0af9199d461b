// Write x as 2^e * (1 + f), where 1 + f lies between sqrt(1/2) and sqrt(2). With s = f / (2 + f),
//
//   log(1 + f) = 2 * atanh(s) = 2s + s * tail = f - s * (f - tail)
//   tail       = 2s^2/3 + 2s^4/5 + ...
//
// f is exact, and the rest is at most a fifth of it, so its rounding errors hardly count.
#include "cpu/lanes/lane_logarithm.hpp"

#include <bit>
#include <numbers>

namespace kiln::translator {

using namespace llvm;

Value* floatLogarithm(IRBuilderBase& builder, Value* x) {
  constexpr int fractionBits = 23;
  Type* real = x->getType();
  Type* word = real->getWithNewType(builder.getInt32Ty());
  const auto number = [&](double value) { return ConstantFP::get(real, value); };
  const auto bitsOf = [&](float value) {
    return ConstantInt::get(word, std::bit_cast<std::uint32_t>(value));
  };
  const auto multiplyAdd = [&](Value* left, Value* right, Value* addend) {
    return builder.CreateIntrinsic(Intrinsic::fmuladd, real, {left, right, addend});
  };

  Value* isDenormal = builder.CreateFCmpOLT(x, number(0x1p-126));
  Value* normal = builder.CreateSelect(isDenormal, builder.CreateFMul(x, number(0x1p24)), x);
  Value* bits = builder.CreateBitCast(normal, word);
  Value* exponent = builder.CreateAShr(
      builder.CreateSub(bits, bitsOf(std::numbers::sqrt2_v<float> / 2)), fractionBits);
  Value* scaled = builder.CreateSub(bits, builder.CreateShl(exponent, fractionBits));
  Value* f = builder.CreateFSub(builder.CreateBitCast(scaled, real), number(1));
  Value* e = builder.CreateFSub(builder.CreateSIToFP(exponent, real),
                                builder.CreateSelect(isDenormal, number(24), number(0)));

  Value* s = builder.CreateFDiv(f, builder.CreateFAdd(f, number(2)));
  Value* square = builder.CreateFMul(s, s);
  Value* series = number(2.0 / 9);
  for (const double odd : {7, 5, 3}) series = multiplyAdd(series, square, number(2 / odd));
  Value* rest = builder.CreateFMul(s, multiplyAdd(series, square, builder.CreateFNeg(f)));

  // The first part of log(2) has so few bits that e times it is exact.
  constexpr double coarse = 0x1.62ep-1;
  Value* small = multiplyAdd(e, number(std::numbers::ln2 - coarse), rest);
  Value* result = multiplyAdd(e, number(coarse), builder.CreateFAdd(f, small));

  Value* infinity = ConstantFP::getInfinity(real);
  Value* outside = builder.CreateSelect(builder.CreateFCmpOEQ(x, number(0)),
                                        builder.CreateFNeg(infinity), ConstantFP::getNaN(real));
  return builder.CreateSelect(
      builder.CreateFCmpOGT(x, number(0)),
      builder.CreateSelect(builder.CreateFCmpOEQ(x, infinity), infinity, result), outside);
}

} // namespace kiln::translator
