//   call @llvm.x86.sse.max.ps(%a, %b)    =>    for each component i:
//                                                select (fcmp ogt %a[i], %b[i]), %a[i], %b[i]
#include "passes/legalize/sse_intrinsics.hpp"

#include "passes/legalize/components.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InlineAsm.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Gives `right` if either is a NaN.
Value* extreme(Builder& builder, bool isMinimum, Value* left, Value* right) {
  return builder.CreateSelect(isMinimum ? builder.CreateFCmpOLT(left, right)
                                        : builder.CreateFCmpOGT(left, right),
                              left, right);
}

/// Intrinsics are named `llvm.x86.SET.OPERATION.FORM`, as in `llvm.x86.sse.max.ps`.
class SseExpander {
public:
  SseExpander(IntrinsicInst& call, StringRef name)
      : call_(call), builder_(&call), element_(call.getType()->getScalarType()) {
    std::tie(operation_, form_) = name.split('.').second.split('.');
    for (Value* argument : call.args()) operands_.push_back(componentsOf(builder_, argument));
  }

  Value* expand() {
    if (operation_ == "movmsk" || operation_ == "pmovmskb") return signMask();
    if (operation_.starts_with("cvt") && operation_.contains("2si"))
      return toInteger(operands_[0][0]);
    if (operation_.starts_with("comi") || operation_.starts_with("ucomi")) return compareLowest();
    if (operands_.empty() || !call_.getType()->isVectorTy()) return nullptr;

    // Forms for one scalar keep the other components of their first operand.
    const bool isScalar = form_ == "ss" || form_ == "sd" || operation_ == "cvtsd2ss";
    Components results = isScalar ? operands_[0] : Components();
    const bool isConversion = operation_.starts_with("cvt");
    const std::size_t count = isScalar ? 1
                              : isConversion
                                  ? operands_[0].size()
                                  : cast<FixedVectorType>(call_.getType())->getNumElements();
    results.resize(std::max(results.size(), count));
    for (unsigned index = 0; index < count; ++index)
      if (results[index] = component(index); !results[index]) return nullptr;
    return fromComponents(builder_, call_.getType(), results);
  }

private:
  Value* component(unsigned index) {
    if (operation_ == "hadd" || operation_ == "phadd" || operation_ == "hsub" ||
        operation_.starts_with("pack"))
      return acrossOperands(index);
    Value* left = operands_[0][index];
    if (operation_ == "min" || operation_ == "max")
      return extreme(builder_, operation_ == "min", left, operands_[1][index]);
    if (operation_ == "rcp") return builder_.CreateFDiv(ConstantFP::get(element_, 1), left);
    if (operation_ == "rsqrt") return callOpenCl(builder_, "rsqrt", element_, left);
    if (operation_ == "round") return round(operands_[operands_.size() - 2][index]);
    if (operation_ == "cmp") return compare(left, operands_[1][index]);
    if (operation_ == "addsub")
      return index % 2 != 0 ? builder_.CreateFAdd(left, operands_[1][index])
                            : builder_.CreateFSub(left, operands_[1][index]);
    if (operation_.contains("blendv"))
      return builder_.CreateSelect(isNegative(operands_[2][index]), operands_[1][index], left);
    if (operation_ == "dp") return dotProduct(index);
    if (operation_ == "cvtsd2ss") return builder_.CreateFPTrunc(operands_[1][0], element_);
    if (operation_.starts_with("cvt"))
      return element_->isFloatTy() ? builder_.CreateFPTrunc(left, element_) : toInteger(left);
    if ((operation_.starts_with("psl") || operation_.starts_with("psr")) &&
        operation_.ends_with("i"))
      return shift(left);
    return nullptr;
  }

  Value* isNegative(Value* value) {
    return builder_.CreateIsNeg(
        builder_.CreateBitCast(value, builder_.getIntNTy(value->getType()->getScalarSizeInBits())));
  }

  Value* signMask() {
    Value* mask = builder_.getInt32(0);
    for (const auto& [index, value] : enumerate(operands_[0]))
      mask = builder_.CreateOr(
          mask, builder_.CreateShl(builder_.CreateZExt(isNegative(value), element_), index));
    return mask;
  }

  /// What does not fit becomes the most negative integer.
  Value* toInteger(Value* value) {
    if (!operation_.starts_with("cvtt"))
      value = builder_.CreateUnaryIntrinsic(Intrinsic::rint, value);
    const unsigned bits = element_->getIntegerBitWidth();
    Value* fits = builder_.CreateFCmpOLT(
        builder_.CreateUnaryIntrinsic(Intrinsic::fabs, value),
        ConstantFP::get(value->getType(), static_cast<double>(std::uint64_t{1} << (bits - 1))));
    return builder_.CreateSelect(fits, builder_.CreateFPToSI(value, element_),
                                 builder_.getInt(APInt::getSignedMinValue(bits)));
  }

  [[nodiscard]] std::uint64_t immediate() const {
    return cast<ConstantInt>(operands_.back()[0])->getZExtValue();
  }

  Value* round(Value* value) {
    constexpr std::array modes{Intrinsic::rint, Intrinsic::floor, Intrinsic::ceil,
                               Intrinsic::trunc};
    return builder_.CreateUnaryIntrinsic(
        (immediate() & 4) != 0 ? Intrinsic::rint : modes[immediate() & 3], value);
  }

  Value* compare(Value* left, Value* right) {
    constexpr std::array predicates{CmpInst::FCMP_OEQ, CmpInst::FCMP_OLT, CmpInst::FCMP_OLE,
                                    CmpInst::FCMP_UNO, CmpInst::FCMP_UNE, CmpInst::FCMP_UGE,
                                    CmpInst::FCMP_UGT, CmpInst::FCMP_ORD};
    if (immediate() >= predicates.size()) return nullptr;
    Value* holds = builder_.CreateFCmp(predicates[immediate()], left, right);
    return builder_.CreateBitCast(
        builder_.CreateSExt(holds, builder_.getIntNTy(element_->getScalarSizeInBits())), element_);
  }

  Value* compareLowest() {
    const CmpInst::Predicate predicate =
        StringSwitch<CmpInst::Predicate>(operation_.split("comi").second)
            .Case("eq", CmpInst::FCMP_OEQ)
            .Case("lt", CmpInst::FCMP_OLT)
            .Case("le", CmpInst::FCMP_OLE)
            .Case("gt", CmpInst::FCMP_OGT)
            .Case("ge", CmpInst::FCMP_OGE)
            .Default(CmpInst::FCMP_UNE);
    return builder_.CreateZExt(builder_.CreateFCmp(predicate, operands_[0][0], operands_[1][0]),
                               element_);
  }

  /// A count past the width leaves only zeros, or copies of the sign.
  Value* shift(Value* value) {
    Value* largest = builder_.getInt32(element_->getIntegerBitWidth() - 1);
    Value* fits = builder_.CreateICmpULE(operands_[1][0], largest);
    Value* count =
        builder_.CreateZExtOrTrunc(builder_.CreateSelect(fits, operands_[1][0], largest), element_);
    if (operation_ == "psrai") return builder_.CreateAShr(value, count);
    return builder_.CreateSelect(fits,
                                 operation_ == "pslli" ? builder_.CreateShl(value, count)
                                                       : builder_.CreateLShr(value, count),
                                 Constant::getNullValue(element_));
  }

  [[nodiscard]] unsigned componentsIn128Bits() const {
    return 128 / element_->getScalarSizeInBits();
  }

  /// In each 128 bits, the first operand fills the lower half of the result and the second the
  /// rest.
  Value* acrossOperands(unsigned index) {
    const unsigned half = componentsIn128Bits() / 2;
    const Components& source = operands_[index / half % 2];
    const std::size_t position = index / (2 * half) * half + index % half;
    if (operation_.starts_with("pack")) {
      const unsigned bits = element_->getIntegerBitWidth();
      const bool isSigned = operation_.starts_with("packss");
      const auto bound = [&](std::int64_t limit) {
        return ConstantInt::getSigned(source[0]->getType(), limit);
      };
      Value* value = builder_.CreateBinaryIntrinsic(Intrinsic::smax, source[position],
                                                    bound(isSigned ? minIntN(bits) : 0));
      return builder_.CreateTrunc(
          builder_.CreateBinaryIntrinsic(Intrinsic::smin, value, bound(maxIntN(bits + !isSigned))),
          element_);
    }
    if (form_.starts_with("sw")) return nullptr;
    const auto opcode = operation_ == "hadd"   ? Instruction::FAdd
                        : operation_ == "hsub" ? Instruction::FSub
                                               : Instruction::Add;
    return builder_.CreateBinOp(opcode, source[2 * position], source[2 * position + 1]);
  }

  Value* dotProduct(unsigned index) {
    const unsigned count = componentsIn128Bits();
    Value* zero = Constant::getNullValue(element_);
    if ((immediate() >> index % count & 1) == 0) return zero;
    Components terms;
    for (unsigned term = 0; term < count; ++term) {
      const unsigned at = index / count * count + term;
      terms.push_back((immediate() >> (4 + term) & 1) != 0
                          ? builder_.CreateFMul(operands_[0][at], operands_[1][at])
                          : zero);
    }
    Value* sum = builder_.CreateFAdd(terms[0], terms[1]);
    return count == 2 ? sum : builder_.CreateFAdd(sum, builder_.CreateFAdd(terms[2], terms[3]));
  }

  IntrinsicInst& call_;
  Builder builder_;
  Type* element_;
  StringRef operation_;
  StringRef form_;
  SmallVector<Components> operands_;
};

} // namespace

Value* expandSseIntrinsic(IntrinsicInst& call) {
  StringRef name = calleeName(call);
  if (!name.consume_front("llvm.x86.") || name.starts_with("avx512")) return nullptr;
  if (name.starts_with("sse41.dp")) name = "sse41.dp.";
  return SseExpander(call, name).expand();
}

Value* expandSseAssembly(CallInst& call) {
  const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  if (!assembly || !call.getType()->isFPOrFPVectorTy() || call.arg_size() != 2) return nullptr;
  auto [mnemonic, registers] = StringRef(assembly->getAsmString()).split(' ');
  const bool hasThreeOperands = mnemonic.consume_front("v");
  const StringRef constraints = assembly->getConstraintString();
  const bool isKnown = hasThreeOperands
                           ? registers == "$1, $2, $0" && constraints.starts_with("=x,x,x,")
                           : registers == "$1, $0" && constraints.starts_with("=x,x,0,");
  const bool isMinimum = mnemonic.consume_front("min");
  if (!isKnown || (!isMinimum && !mnemonic.consume_front("max")) ||
      mnemonic != (call.getType()->getScalarType()->isFloatTy() ? "ps" : "pd"))
    return nullptr;
  Builder builder(&call);
  return extreme(builder, isMinimum, call.getArgOperand(1), call.getArgOperand(0));
}

} // namespace kiln::translator
