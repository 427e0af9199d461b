//   call @llvm.smax(%a, %b)    =>    select (icmp sgt %a, %b), %a, %b
//   call @llvm.ctpop(%a)       =>    OpenCL's popcount(%a)
//   udiv i128 %a, %b           =>    call @kiln_lib_udiv(&result, &a, &b)
#include "passes/legalize/expand_intrinsics.hpp"

#include "compat/llvm.hpp"
#include "passes/support/markers.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::translator {
namespace {

using namespace llvm;

class Expander {
public:
  explicit Expander(Instruction& instruction)
      : instruction_(instruction), builder_(&instruction), type_(instruction.getType()) {}

  Value* expand() {
    if (type_->isVectorTy()) return nullptr;
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction_)) return expandCall(*call);
    switch (instruction_.getOpcode()) {
    case Instruction::UDiv:
    case Instruction::URem:
    case Instruction::FPToUI: return isWide(type_) ? wideOperation(false) : nullptr;
    case Instruction::SDiv:
    case Instruction::SRem:
    case Instruction::FPToSI: return isWide(type_) ? wideOperation(true) : nullptr;
    case Instruction::UIToFP: return isWide(operand(0)->getType()) ? wideOperation(false) : nullptr;
    case Instruction::SIToFP: return isWide(operand(0)->getType()) ? wideOperation(true) : nullptr;
    default: return nullptr;
    }
  }

  bool calledLibrary = false;

private:
  static unsigned widthOf(const Value* value) { return value->getType()->getScalarSizeInBits(); }
  static bool isWide(const Type* type) {
    return type->getScalarSizeInBits() > 64 && type->getScalarSizeInBits() <= 128;
  }
  static bool isReal(const Type* type) { return type->isFloatTy() || type->isDoubleTy(); }
  [[nodiscard]] Value* operand(unsigned index) const { return instruction_.getOperand(index); }
  [[nodiscard]] Constant* constant(std::uint64_t value) const {
    return ConstantInt::get(type_, value);
  }

  Value* expandCall(IntrinsicInst& call) {
    if (call.arg_empty() || operand(0)->getType()->isVectorTy()) return nullptr;
    if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&call))
      return builder_.CreateSelect(
          builder_.CreateICmp(extreme->getPredicate(), operand(0), operand(1)), operand(0),
          operand(1));
    if (const auto* checked = dyn_cast<BinaryOpIntrinsic>(&call))
      return checkedArithmetic(*checked);
    switch (call.getIntrinsicID()) {
    case Intrinsic::abs:
      return builder_.CreateSelect(builder_.CreateIsNeg(operand(0)), builder_.CreateNeg(operand(0)),
                                   operand(0));
    case Intrinsic::ctpop: return countOnes(operand(0));
    case Intrinsic::ctlz: return countLeadingZeros(operand(0));
    case Intrinsic::cttz:
      return countOnes(builder_.CreateAnd(builder_.CreateNot(operand(0)),
                                          builder_.CreateSub(operand(0), constant(1))));
    case Intrinsic::bswap: return reverseParts(8);
    case Intrinsic::bitreverse: return reverseParts(1);
    case Intrinsic::fshl: return funnelShift(true);
    case Intrinsic::fshr: return funnelShift(false);
    default: return isReal(operand(0)->getType()) ? expandReal(call) : nullptr;
    }
  }

  Value* expandReal(const IntrinsicInst& call) {
    switch (call.getIntrinsicID()) {
    case Intrinsic::is_fpclass:
      return classify(static_cast<FPClassTest>(cast<ConstantInt>(operand(1))->getZExtValue()));
    case Intrinsic::lround:
    case Intrinsic::llround:
      return builder_.CreateFPToSI(builder_.CreateUnaryIntrinsic(Intrinsic::round, operand(0)),
                                   type_);
    case Intrinsic::lrint:
    case Intrinsic::llrint:
      return builder_.CreateFPToSI(builder_.CreateUnaryIntrinsic(Intrinsic::rint, operand(0)),
                                   type_);
    case Intrinsic::frexp: return splitReal("frexp");
    case compat::modfIntrinsic: return splitReal("modf");
    case compat::sincosIntrinsic: {
      Value* sine = builder_.CreateUnaryIntrinsic(Intrinsic::sin, operand(0));
      return pair(sine, builder_.CreateUnaryIntrinsic(Intrinsic::cos, operand(0)));
    }
    default: return nullptr;
    }
  }

  /// For an intrinsic with two results. The device library returns the first and stores the second.
  Value* splitReal(StringRef function) {
    Type* secondType = type_->getStructElementType(1);
    Value* second = temporary(secondType);
    Value* first =
        library(function + (operand(0)->getType()->isFloatTy() ? "f" : ""), {operand(0), second});
    return pair(first, builder_.CreateLoad(secondType, second));
  }

  Value* pair(Value* first, Value* second) {
    return builder_.CreateInsertValue(builder_.CreateInsertValue(PoisonValue::get(type_), first, 0),
                                      second, 1);
  }

  Value* temporary(Type* type) {
    BasicBlock& entry = instruction_.getFunction()->getEntryBlock();
    return Builder(&entry, entry.begin()).CreateAlloca(type);
  }

  Value* library(const Twine& name, ArrayRef<Value*> arguments) {
    calledLibrary = true;
    return callLibrary(builder_, name, arguments);
  }

  Value* wideOperation(bool isSigned) {
    const auto widened = [&](Type* type) {
      return type->isIntegerTy() ? builder_.getInt128Ty() : type;
    };
    std::string name = instruction_.getOpcodeName();
    for (const Type* type : {type_, operand(0)->getType()}) {
      if (!type->isIntegerTy() && !isReal(type)) return nullptr;
      if (isReal(type)) name += type->isFloatTy() ? "_float" : "_double";
    }
    SmallVector<Value*> places{temporary(widened(type_))};
    for (Value* value : instruction_.operand_values()) {
      places.push_back(temporary(widened(value->getType())));
      builder_.CreateStore(isReal(value->getType())
                               ? value
                               : builder_.CreateIntCast(value, widened(value->getType()), isSigned),
                           places.back());
    }
    library(name, places);
    return builder_.CreateTruncOrBitCast(builder_.CreateLoad(widened(type_), places[0]), type_);
  }

  /// Overflow is where the exact result, found in twice the width, differs from the wrapped one.
  Value* checkedArithmetic(const BinaryOpIntrinsic& call) {
    const bool isSigned = call.isSigned();
    const unsigned width = widthOf(operand(0));
    Type* wide = builder_.getIntNTy(2 * width);
    Value* exact =
        builder_.CreateBinOp(call.getBinaryOp(), builder_.CreateIntCast(operand(0), wide, isSigned),
                             builder_.CreateIntCast(operand(1), wide, isSigned));
    Value* wrapped = builder_.CreateTrunc(exact, operand(0)->getType());
    Value* overflowed =
        builder_.CreateICmpNE(builder_.CreateIntCast(wrapped, wide, isSigned), exact);
    if (isa<WithOverflowInst>(call)) return pair(wrapped, overflowed);
    Value* bound = builder_.CreateSelect(
        builder_.CreateIsNeg(exact),
        builder_.getInt(isSigned ? APInt::getSignedMinValue(width) : APInt::getZero(width)),
        builder_.getInt(isSigned ? APInt::getSignedMaxValue(width) : APInt::getMaxValue(width)));
    return builder_.CreateSelect(overflowed, bound, wrapped);
  }

  /// Applies a counting built-in to the 32 or 64 bits from `first`.
  Value* countInWord(StringRef builtin, Value* value, unsigned first) {
    Type* word = builder_.getIntNTy(widthOf(value) <= 32 ? 32 : 64);
    Value* bits =
        builder_.CreateZExtOrTrunc(first == 0 ? value : builder_.CreateLShr(value, first), word);
    return builder_.CreateZExtOrTrunc(callOpenCl(builder_, builtin, word, bits, Sign::Unsigned),
                                      type_);
  }

  Value* countOnes(Value* value) {
    Value* count = countInWord("popcount", value, 0);
    for (unsigned first = 64; first < widthOf(value); first += 64)
      count = builder_.CreateAdd(count, countInWord("popcount", value, first));
    return count;
  }

  Value* countLeadingZeros(Value* value) {
    const unsigned width = widthOf(value);
    Value* count = countInWord("clz", value, 0);
    for (unsigned first = 64; first < width; first += 64) {
      Value* above = countInWord("clz", value, first);
      count = builder_.CreateSelect(builder_.CreateICmpEQ(above, constant(64)),
                                    builder_.CreateAdd(count, above), above);
    }
    return builder_.CreateSub(count, constant((width <= 32 ? 32 : alignTo(width, 64)) - width));
  }

  Value* reverseParts(unsigned bits) {
    const unsigned width = widthOf(operand(0));
    Value* result = constant(0);
    for (unsigned first = 0; first < width; first += bits) {
      Value* part = builder_.CreateAnd(builder_.CreateLShr(operand(0), first), maxUIntN(bits));
      result = builder_.CreateOr(result, builder_.CreateShl(part, width - bits - first));
    }
    return result;
  }

  Value* funnelShift(bool isLeft) {
    const unsigned width = widthOf(operand(0));
    if (operand(0) == operand(1) && (width == 32 || width == 64))
      return callOpenCl(builder_, "rotate", type_,
                        {operand(0), isLeft ? operand(2) : builder_.CreateNeg(operand(2))},
                        Sign::Unsigned);
    // One operand is shifted by 1 and then by the rest, as a shift by the whole width is undefined.
    Value* amount = isPowerOf2_32(width) ? builder_.CreateAnd(operand(2), width - 1)
                                         : builder_.CreateURem(operand(2), constant(width));
    Value* rest = builder_.CreateSub(constant(width - 1), amount);
    Value* high = isLeft ? builder_.CreateShl(operand(0), amount)
                         : builder_.CreateShl(builder_.CreateShl(operand(0), 1), rest);
    Value* low = isLeft ? builder_.CreateLShr(builder_.CreateLShr(operand(1), 1), rest)
                        : builder_.CreateLShr(operand(1), amount);
    return builder_.CreateOr(high, low);
  }

  Value* classify(FPClassTest wanted) {
    for (const auto& [classes, builtin] : {std::pair(fcNan, "isnan"),
                                           {fcInf, "isinf"},
                                           {fcFinite, "isfinite"},
                                           {fcNormal, "isnormal"}})
      if (wanted == classes)
        return builder_.CreateIsNotNull(
            callOpenCl(builder_, builtin, builder_.getInt32Ty(), operand(0)));

    // Each class is an interval of bit patterns.
    const fltSemantics& format = operand(0)->getType()->getFltSemantics();
    const APInt infinity = APFloat::getInf(format).bitcastToAPInt();
    const APInt normal = APFloat::getSmallestNormalized(format).bitcastToAPInt();
    const APInt quiet = APFloat::getQNaN(format).bitcastToAPInt();
    const APInt sign = APInt::getSignMask(infinity.getBitWidth());
    const APInt zero = APInt::getZero(infinity.getBitWidth());
    const std::array<APInt, 7> bounds{zero, zero + 1, normal, infinity, infinity + 1, quiet, sign};
    constexpr std::array positive{fcPosZero, fcPosSubnormal, fcPosNormal, fcPosInf, fcSNan, fcQNan};
    Value* bits = builder_.CreateBitCast(operand(0), builder_.getIntNTy(sign.getBitWidth()));
    Value* result = builder_.getFalse();
    for (const auto& [index, kind] : enumerate(positive))
      for (const bool isNegative : {false, true}) {
        if ((wanted & (isNegative ? fneg(kind) : kind)) == fcNone) continue;
        Value* past =
            builder_.CreateSub(bits, builder_.getInt(bounds[index] + (isNegative ? sign : zero)));
        result = builder_.CreateOr(
            result,
            builder_.CreateICmpULT(past, builder_.getInt(bounds[index + 1] - bounds[index])));
      }
    return result;
  }

  Instruction& instruction_;
  Builder builder_;
  Type* type_;
};

} // namespace

bool expandIntrinsics(Function& function) {
  bool calledLibrary = false;
  for (Instruction* instruction : instructionsOf<Instruction>(function)) {
    Expander expander(*instruction);
    if (Value* value = expander.expand()) replaceInstruction(*instruction, value);
    calledLibrary |= expander.calledLibrary;
  }
  return calledLibrary;
}

} // namespace kiln::translator
