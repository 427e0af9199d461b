#include "cpu/plan/strides.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;
using ir::Ref;
using Kind = Stride::Kind;

constexpr Stride irregular{.kind = Kind::Irregular};
/// A tested series must not go right round its type within a block.
constexpr std::int64_t largestTestedAmount = 1 << 16;
/// Most blocks would straddle a multiple of a smaller divisor.
constexpr unsigned leastDivisorBits = 7;

Stride withAmount(std::uint64_t amount) {
  return {.kind = amount == 0 ? Kind::Zero : Kind::Constant, .amount = std::int64_t(amount)};
}

bool isSmall(const Stride& stride) {
  return stride.kind <= Kind::Constant && stride.amount >= -largestTestedAmount &&
         stride.amount <= largestTestedAmount;
}

class StrideFinder {
public:
  StrideFinder(const ir::Kernel& code, const ir::AffineAnalysis& forms,
               const StrideQuestion& question)
      : code_(code), forms_(forms), question_(question), strides_(code.size()) {}

  /// Only loops and their phis look ahead, and those never become uniform again.
  Strides find() && {
    for (bool hasGrown = true; hasGrown;) {
      hasGrown = false;
      Ref splitUntil = 0;
      for (Ref ref = 0; ref < code_.size(); ++ref) {
        const ir::Instruction& each = code_[ref];
        const Stride stride =
            ref < splitUntil && needsGuard(code_, each) ? irregular : strideOf(ref);
        hasGrown |= std::exchange(strides_[ref], stride).isUniform() != stride.isUniform();
        if (each.op == Op::If && question_.splitsGuards && !stride.isUniform())
          splitUntil = each.end;
      }
    }
    return std::move(strides_);
  }

private:
  [[nodiscard]] Stride of(Ref ref) const { return ref == ir::none ? Stride() : strides_[ref]; }

  [[nodiscard]] Stride uniformIfAll(ArrayRef<Ref> sources) const {
    return all_of(sources, [&](Ref source) { return of(source).isUniform(); }) ? Stride()
                                                                               : irregular;
  }

  [[nodiscard]] Stride strideOf(Ref ref) const {
    const ir::Instruction& each = code_[ref];
    if (isId(each)) return withAmount(std::cmp_equal(each.number, question_.dim) ? 1 : 0);
    if (each.isAccess() && (each.isAtomic() || code_.arrayOf(each).space == ir::Space::Private))
      return irregular;
    if (code_.isArithmetic(each) || each.op == Op::ExitTest) return ofArithmetic(ref);
    switch (each.op) {
    case Op::Loop:
      return of(ref).isRegular() ? uniformIfAll({each.operand(0), each.end}) : irregular;
    case Op::Phi: return of(ref).isRegular() ? uniformIfAll(each.operands) : irregular;
    case Op::Result:
      return uniformIfAll(
          {each.operand(0), question_.splitsGuards ? each.parent : code_[each.parent].end});
    default: return uniformIfAll(each.operands);
    }
  }

  [[nodiscard]] Stride ofArithmetic(Ref ref) const {
    const ir::Instruction& each = code_[ref];
    const std::array operands{of(each.operand(0)), of(each.operand(1)), of(each.operand(2))};
    if (!all_of(operands, std::mem_fn(&Stride::isRegular))) return irregular;
    const bool isGuess = any_of(operands, std::mem_fn(&Stride::isGuess));
    Stride stride;
    if (any_of(operands, [](const Stride& operand) { return operand.kind != Kind::Zero; }))
      stride = ofSeries(ref, operands);
    else if (isGuess && (needsGuard(code_, each) || isReal(each.type)))
      return irregular;

    const Speculation speculation =
        stride.isTested ? question_.speculation(ref) : Speculation::Guess;
    if (!stride.isRegular() || speculation == Speculation::None) return irregular;
    stride.isGuess = speculation == Speculation::Guess && (stride.isTested || isGuess);
    stride.isTentative = stride.isTested || any_of(operands, std::mem_fn(&Stride::isTentative));
    stride.fits |= each.type == ir::Type::I64 || stride.kind == Kind::Zero;
    return stride;
  }

  static Stride tested(Stride stride) {
    return {.kind = stride.kind, .amount = stride.amount, .isTested = true};
  }

  /// The operands are regular, and at least one is not uniform.
  [[nodiscard]] Stride ofSeries(Ref ref, const std::array<Stride, 3>& operands) const {
    const ir::Instruction& each = code_[ref];
    const auto& [a, b, c] = operands;
    const ir::Type source = code_[each.operand(0)].type;
    const bool isTestable = sizeOf(source) >= 4 && isSmall(a);
    switch (each.op) {
    case Op::Induction:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Truncate: {
      Stride stride = each.op == Op::Induction && b.kind != Kind::Zero ? irregular : ofAffine(ref);
      stride.fits = each.has(ir::Instruction::noWrap) && a.fits && b.fits;
      return stride;
    }
    case Op::SignExtend:
    case Op::ZeroExtend:
      if (a.fits && each.op == Op::SignExtend) return {.kind = a.kind, .amount = a.amount};
      return source == ir::Type::I32 && (a.kind == Kind::Variable || isSmall(a)) ? tested(a)
                                                                                 : irregular;
    case Op::SignedLess:
    case Op::UnsignedLess:
    case Op::Equal: return isTestable && isSmall(b) ? tested({}) : irregular;
    case Op::SignedDivide:
    case Op::UnsignedDivide:
    case Op::SignedRemainder:
    case Op::UnsignedRemainder:
    case Op::SignedShiftRight:
    case Op::UnsignedShiftRight:
    case Op::BitAnd:
      if (!isTestable || a.amount <= 0 || b.kind != Kind::Zero || hasSmallDivisor(each, a.amount))
        return irregular;
      return tested(isRemainder(each.op) ? a : Stride());
    case Op::Select: return ofSelect(a, b, c);
    default: return irregular;
    }
  }

  /// The sum of the strides of the terms in its affine form.
  [[nodiscard]] Stride ofAffine(Ref ref) const {
    const auto varies = [&](Ref factor) { return of(factor).kind != Kind::Zero; };
    std::uint64_t amount = 0;
    bool isVariable = false;
    for (const auto& [scale, factors] : forms_.polynomialOf(ref).monomials) {
      const auto varying = count_if(factors, varies);
      if (varying > 1) return irregular;
      isVariable |= varying == 1 && (factors.size() > 1 || of(factors[0]).kind == Kind::Variable);
      amount += std::uint64_t(scale) * std::uint64_t(of(factors[0]).amount);
    }
    return isVariable ? Stride{.kind = Kind::Variable} : withAmount(amount);
  }

  static Stride ofSelect(const Stride& test, const Stride& ifTrue, const Stride& ifFalse) {
    if (test.kind != Kind::Zero) return irregular;
    Stride stride{.kind = Kind::Variable};
    if (ifTrue.kind == Kind::Constant && ifFalse.kind == Kind::Constant &&
        ifTrue.amount == ifFalse.amount)
      stride = withAmount(ifTrue.amount);
    else if (test.isTentative && (ifTrue.kind == Kind::Zero || ifFalse.kind == Kind::Zero))
      stride =
          tested(ifTrue.kind == Kind::Zero ? ifFalse : ifTrue); // A clamp seldom takes its bound.
    stride.fits = ifTrue.fits && ifFalse.fits;
    return stride;
  }

  [[nodiscard]] bool hasSmallDivisor(const ir::Instruction& each, std::int64_t amount) const {
    const std::int64_t divisor = code_.powerOfTwoDivisor(each).value_or(
        code_.constantAt(each.operand(1)).value_or(INT64_MAX));
    return divisor < amount << leastDivisorBits;
  }

  const ir::Kernel& code_;
  const ir::AffineAnalysis& forms_;
  const StrideQuestion& question_;
  Strides strides_;
};

} // namespace

Strides findStrides(const ir::Kernel& code, const ir::AffineAnalysis& forms,
                    const StrideQuestion& question) {
  return StrideFinder(code, forms, question).find();
}

bool isComputation(const ir::Kernel& code, const ir::Instruction& each) {
  return is_contained({ir::Family::Compute, ir::Family::Inexact}, each.operation().family) &&
         !code.isArithmetic(each);
}

bool needsGuard(const ir::Kernel& code, const ir::Instruction& each) {
  if (each.operation().effect == ir::Effect::MayTrap) return code.constantAt(each.operand(1)) <= 0;
  return each.isAccess() || each.operation().family == ir::Family::Collective ||
         isComputation(code, each);
}

} // namespace kiln::translator
