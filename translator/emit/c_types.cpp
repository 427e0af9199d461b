#include "emit/c_types.hpp"

#include "model/refusal.hpp"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <charconv>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Above this, unsigned numbers are more likely masks than counts.
constexpr std::uint64_t largestDecimal = 1'000'000'000;

std::string integerLiteral(const APInt& value, bool isUnsigned) {
  const unsigned width = value.getBitWidth();
  if (width == 1) return value.isOne() ? "true" : "false";
  const std::string suffix =
      std::string(isUnsigned && width >= 32 ? "u" : "") + (width == 64 ? "L" : "");
  if (isUnsigned)
    return (value.ugt(largestDecimal) ? "0x" + toString(value, 16, false)
                                      : toString(value, 10, false)) +
           suffix;
  if (value.isMinSignedValue() && width >= 32) return width == 64 ? "LONG_MIN" : "INT_MIN";
  return toString(value, 10, true) + suffix;
}

std::string realLiteral(const APFloat& value, bool isFloat) {
  if (value.isInfinity() && isFloat) return value.isNegative() ? "-INFINITY" : "INFINITY";
  if (!value.isFinite())
    return (isFloat ? "as_float(" : "as_double(") + integerLiteral(value.bitcastToAPInt(), true) +
           ")";
  // The shortest digits that read back as the same value.
  std::array<char, 32> digits{};
  char* const first = digits.data();
  std::string text(
      first, isFloat ? std::to_chars(first, first + digits.size(), value.convertToFloat()).ptr
                     : std::to_chars(first, first + digits.size(), value.convertToDouble()).ptr);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return isFloat ? text + "f" : text;
}

} // namespace

std::string typeName(const Type& type, bool isUnsigned) {
  if (type.isFloatTy()) return "float";
  if (type.isDoubleTy()) return "double";
  const std::string sign = isUnsigned ? "u" : "";
  switch (type.isIntegerTy() ? type.getIntegerBitWidth() : 0) {
  case 1: return "bool";
  case 8: return sign + "char";
  case 16: return sign + "short";
  case 32: return sign + "int";
  case 64: return sign + "long";
  default: break;
  }
  std::string name;
  raw_string_ostream(name) << type;
  throw Refusal(Problem::Internal, "unexpected type " + quote(name));
}

std::string literal(const Constant& constant, bool isUnsigned) {
  if (isa<UndefValue>(constant))
    return literal(*Constant::getNullValue(constant.getType()), isUnsigned);
  if (const auto* integer = dyn_cast<ConstantInt>(&constant))
    return integerLiteral(integer->getValue(), isUnsigned);
  if (const auto* real = dyn_cast<ConstantFP>(&constant))
    return realLiteral(real->getValue(), constant.getType()->isFloatTy());
  throw unexpected(constant);
}

} // namespace kiln::translator
