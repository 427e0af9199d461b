#include "cpu/strides.hpp"

#include "merge/variance.hpp"
#include "model/ir.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;
using detail::Scalar;
using detail::Step;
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
  StrideFinder(const LinearKernel& steps, const LoweredVariant& variant,
               const StrideQuestion& question)
      : steps_(steps), variant_(variant), question_(question), strides_(steps.size()) {}

  /// What precedes the loop stays as it is, and only arithmetic is followed inside it.
  Strides findGrowth(std::size_t loop) {
    for (index_ = loop; std::cmp_less(index_, steps_[loop].number); ++index_) {
      const LinearStep& step = steps_[index_];
      Stride& stride = strides_[index_] = step.op <= Op::Select ? ofArithmetic(step) : irregular;
      if (step.op == Op::Induction && std::cmp_equal(step.number, loop) &&
          steps_[step.b].op == Op::Constant) {
        stride = withAmount(steps_[step.b].number);
        stride.fits = step.type == Scalar::Long || (step.flags & Step::cannotWrap) != 0;
      }
    }
    return std::move(strides_);
  }

  /// Only loops and what they carry look ahead, and those never become uniform again.
  Strides find() {
    for (bool hasGrown = true; hasGrown;) {
      hasGrown = false;
      std::size_t splitUntil = 0;
      for (index_ = 0; index_ < steps_.size(); ++index_) {
        const LinearStep& step = steps_[index_];
        const bool isSplit = index_ < splitUntil && needsGuard(steps_, step);
        const Stride stride = isSplit ? irregular : strideOf(step);
        hasGrown |= std::exchange(strides_[index_], stride).isUniform() != stride.isUniform();
        if (step.op == Op::Guard && question_.splitsGuards && !stride.isUniform())
          splitUntil = step.number;
      }
    }
    return std::move(strides_);
  }

private:
  [[nodiscard]] Stride of(std::int64_t step) const { return step < 0 ? Stride() : strides_[step]; }

  [[nodiscard]] Stride uniformIfAll(std::initializer_list<std::int64_t> sources) const {
    return all_of(sources, [&](std::int64_t source) { return of(source).isUniform(); }) ? Stride()
                                                                                        : irregular;
  }

  [[nodiscard]] Stride strideOf(const LinearStep& step) const {
    if (const int dim = idDimension(step); dim >= 0)
      return withAmount(std::cmp_equal(dim, question_.dim) ? 1 : 0);
    if (step.isAccess() &&
        (step.op == Op::Atomic || arrayOf(step, variant_).space == Space::Private))
      return irregular;
    switch (step.op) {
    case Op::Guard: return uniformIfAll({step.a});
    case Op::Loop:
      return strides_[index_].isRegular() ? uniformIfAll({step.a, step.number - 1}) : irregular;
    case Op::Carried:
      return strides_[index_].isRegular() ? uniformIfAll({step.a, step.b}) : irregular;
    case Op::Result: {
      auto repeat = std::int64_t(index_);
      while (steps_[repeat].op != Op::Repeat) ++repeat;
      std::int64_t loop = repeat;
      while (steps_[loop].op != Op::Loop || steps_[loop].number != repeat + 1) --loop;
      return uniformIfAll({step.a, question_.splitsGuards ? loop : repeat});
    }
    case Op::Load:
    case Op::Store:
    case Op::Repeat:
    case Op::Expression: return uniformIfAll({step.a, step.b, step.c});
    default: return ofArithmetic(step);
    }
  }

  [[nodiscard]] Stride ofArithmetic(const LinearStep& step) const {
    const std::array operands{of(step.a), of(step.b), of(step.c)};
    if (!all_of(operands, std::mem_fn(&Stride::isRegular))) return irregular;
    const bool isGuess = any_of(operands, std::mem_fn(&Stride::isGuess));
    Stride stride;
    if (any_of(operands, [](const Stride& operand) { return operand.kind != Kind::Zero; }))
      stride = ofSeries(step, operands);
    else if (isGuess && (needsGuard(steps_, step) || step.type >= Scalar::Float))
      return irregular;

    const Speculation speculation =
        stride.isTested ? question_.speculation(index_) : Speculation::Guess;
    if (!stride.isRegular() || speculation == Speculation::None) return irregular;
    stride.isGuess = speculation == Speculation::Guess && (stride.isTested || isGuess);
    stride.isTentative = stride.isTested || any_of(operands, std::mem_fn(&Stride::isTentative));
    stride.fits |= step.type == Scalar::Long || stride.kind == Kind::Zero;
    return stride;
  }

  static Stride tested(Stride stride) {
    return {.kind = stride.kind, .amount = stride.amount, .isTested = true};
  }

  /// The operands are regular, and at least one is not uniform.
  [[nodiscard]] Stride ofSeries(const LinearStep& step,
                                const std::array<Stride, 3>& operands) const {
    const auto& [a, b, c] = operands;
    const bool isTestable = step.a >= 0 && steps_[step.a].type >= Scalar::Int && isSmall(a);
    switch (step.op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Induction: {
      Stride stride = ofSum(step, a, b);
      stride.fits = (step.flags & Step::cannotWrap) != 0 && a.fits && b.fits;
      return stride;
    }
    case Op::Convert: return ofConversion(step, a);
    case Op::Less:
    case Op::Equal: return isTestable && isSmall(b) ? tested({}) : irregular;
    case Op::Divide:
    case Op::Remainder:
    case Op::ShiftRight:
    case Op::LowBits:
      if (!isTestable || a.amount <= 0 || b.kind != Kind::Zero || hasSmallDivisor(step, a.amount))
        return irregular;
      return tested(step.op == Op::Remainder || step.op == Op::LowBits ? a : Stride());
    case Op::Select:
      if (a.kind != Kind::Zero) return irregular;
      if (b.kind == Kind::Constant && c.kind == Kind::Constant && b.amount == c.amount)
        return {.kind = Kind::Constant, .amount = b.amount, .fits = b.fits && c.fits};
      // A clamp seldom takes its bound.
      if (a.isTentative && (b.kind == Kind::Zero || c.kind == Kind::Zero)) {
        Stride stride = tested(b.kind == Kind::Zero ? c : b);
        stride.fits = b.fits && c.fits;
        return stride;
      }
      return {.kind = Kind::Variable, .fits = b.fits && c.fits};
    default: return irregular;
    }
  }

  [[nodiscard]] Stride ofSum(const LinearStep& step, const Stride& a, const Stride& b) const {
    if (step.op == Op::Induction && b.kind != Kind::Zero) return irregular;
    if (step.op == Op::Multiply && a.kind != Kind::Zero && b.kind != Kind::Zero) return irregular;
    if (a.kind == Kind::Variable || b.kind == Kind::Variable) return {.kind = Kind::Variable};
    const auto left = std::uint64_t(a.amount);
    const auto right = std::uint64_t(b.amount);
    if (step.op != Op::Multiply)
      return withAmount(step.op == Op::Subtract ? left - right : left + right);
    const LinearStep& factor = steps_[a.kind == Kind::Zero ? step.a : step.b];
    return factor.op == Op::Constant ? withAmount((left + right) * std::uint64_t(factor.number))
                                     : Stride{.kind = Kind::Variable};
  }

  [[nodiscard]] Stride ofConversion(const LinearStep& step, const Stride& a) const {
    const LinearStep& source = steps_[step.a];
    Stride stride{.kind = a.kind, .amount = a.amount};
    if (step.type < source.type) {
      stride.fits = step.type == Scalar::Int && idDimension(source) >= 0;
      return stride;
    }
    if (a.fits && (step.flags & Step::isUnsigned) == 0) return stride;
    return source.type == Scalar::Int && (a.kind == Kind::Variable || isSmall(a)) ? tested(a)
                                                                                  : irregular;
  }

  [[nodiscard]] bool hasSmallDivisor(const LinearStep& step, std::int64_t amount) const {
    if (step.b < 0) return (std::int64_t{1} << step.number) < amount << leastDivisorBits;
    return steps_[step.b].op == Op::Constant && steps_[step.b].number < amount << leastDivisorBits;
  }

  const LinearKernel& steps_;
  const LoweredVariant& variant_;
  const StrideQuestion& question_;
  Strides strides_;
  std::size_t index_ = 0;
};

} // namespace

Strides findStrides(const LinearKernel& steps, const LoweredVariant& variant,
                    const StrideQuestion& question) {
  return StrideFinder(steps, variant, question).find();
}

Strides findGrowth(const LinearKernel& steps, const LoweredVariant& variant, std::size_t loop) {
  const auto never = [](std::size_t) { return Speculation::None; };
  return StrideFinder(steps, variant, {.speculation = never}).findGrowth(loop);
}

bool needsGuard(const LinearKernel& steps, const LinearStep& step) {
  if (step.op == Op::Divide || step.op == Op::Remainder)
    return steps[step.b].op != Op::Constant || steps[step.b].number <= 0;
  if (step.op != Op::Expression) return step.isAccess();
  const std::optional<OpenClCall> callee = asOpenClCall(*step.origin);
  return !callee || !callee->name.starts_with("get_");
}

int idDimension(const Value& value) {
  const std::optional<OpenClCall> callee = asOpenClCall(value);
  if (!callee || (callee->name != "get_global_id" && callee->name != "get_local_id")) return -1;
  return int(cast<ConstantInt>(cast<CallInst>(value).getArgOperand(0))->getZExtValue());
}

} // namespace kiln::translator
