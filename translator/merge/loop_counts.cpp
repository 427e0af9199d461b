#include "merge/loop_counts.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace kiln::translator {

using namespace llvm;
using detail::Op;
using detail::Scalar;
using detail::Step;

namespace {

constexpr unsigned largestExpression = 64;

} // namespace

LoopCounts::LoopCounts(Function& function, DominatorTree& dominators, LoopInfo& loops,
                       StepBuilder& builder)
    : knownFunctions_(Triple()), library_(knownFunctions_), assumptions_(function),
      evolution_(function, library_, assumptions_, dominators, loops), builder_(builder) {}

std::int32_t LoopCounts::count(const Loop& loop, const OpenLoops& open) {
  const BasicBlock* exiting = loop.getExitingBlock();
  if (!exiting || !isa<BranchInst>(exiting->getTerminator()) ||
      any_of(loop, [&](const Loop* inner) { return inner->contains(exiting); }))
    return none;
  const SCEV* jumps = evolution_.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(jumps) || jumps->getExpressionSize() > largestExpression)
    return none;
  const std::int32_t step = expand(*jumps, open);
  if (step == none || builder_.steps[step].type == Scalar::Long) return step;
  return builder_.add(Op::Convert, Scalar::Long, {step, none, none}, 0,
                      Step::isUnsigned | Step::isCount);
}

std::int32_t LoopCounts::expand(const SCEV& value, const OpenLoops& open) {
  const Scalar type = scalarOf(*value.getType());
  if (type < Scalar::Char) return none;
  if (const auto* known = dyn_cast<SCEVConstant>(&value)) return builder_.of(*known->getValue());
  if (const auto* other = dyn_cast<SCEVUnknown>(&value)) return builder_.of(*other->getValue());
  SmallVector<std::int32_t> operands;
  for (const SCEV* operand : value.operands()) operands.push_back(expand(*operand, open));
  if (operands.empty() || is_contained(operands, none)) return none;

  if (isa<SCEVIntegralCastExpr>(value))
    return builder_.add(Op::Convert, type, {operands[0], none, none}, 0,
                        Step::isCount | (isa<SCEVZeroExtendExpr>(value) ? Step::isUnsigned : 0));
  if (const auto* series = dyn_cast<SCEVAddRecExpr>(&value)) {
    const auto loop = open.find(series->getLoop());
    if (!series->isAffine() || loop == open.end()) return none;
    return builder_.add(Op::Induction, type, {operands[0], operands[1], none}, loop->second);
  }
  std::int32_t result = operands[0];
  for (const std::int32_t operand : drop_begin(operands))
    if (result != none) result = combine(value, result, operand);
  return result;
}

std::int32_t LoopCounts::combine(const SCEV& value, std::int32_t left, std::int32_t right) {
  const Scalar type = scalarOf(*value.getType());
  const SCEVTypes kind = value.getSCEVType();
  if (kind == scAddExpr || kind == scMulExpr)
    return builder_.add(kind == scAddExpr ? Op::Add : Op::Multiply, type, {left, right, none});
  if (kind == scUDivExpr) {
    const bool isSafe =
        builder_.steps[right].op == Op::Constant && builder_.steps[right].number > 0;
    return isSafe ? builder_.add(Op::Divide, type, {left, right, none}, 0,
                                 Step::isUnsigned | Step::isCount)
                  : none;
  }
  if (!isa<SCEVMinMaxExpr>(value)) return none;
  const bool isUnsigned = kind == scUMaxExpr || kind == scUMinExpr;
  const std::int32_t isLess = builder_.add(Op::Less, Scalar::Bool, {left, right, none}, 0,
                                           Step::isCount | (isUnsigned ? Step::isUnsigned : 0));
  if (kind == scUMaxExpr || kind == scSMaxExpr) std::swap(left, right);
  return builder_.add(Op::Select, type, {isLess, left, right});
}

} // namespace kiln::translator
