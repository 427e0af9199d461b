#include "kernel_ir/loop_counts.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::translator {

using namespace llvm;
using ir::none;
using ir::Op;
using ir::Ref;

namespace {

constexpr unsigned largestExpression = 64;

} // namespace

LoopCounts::LoopCounts(Function& function, DominatorTree& dominators, LoopInfo& loops,
                       InstructionBuilder& builder)
    : knownFunctions_(Triple()), library_(knownFunctions_), assumptions_(function),
      dominators_(dominators), evolution_(function, library_, assumptions_, dominators, loops),
      builder_(builder) {}

Ref LoopCounts::count(const Loop& loop, const Iterations& open) {
  const BasicBlock* exiting = loop.getExitingBlock();
  if (!exiting || !isa<BranchInst>(exiting->getTerminator()) ||
      any_of(loop, [&](const Loop* inner) { return inner->contains(exiting); }))
    return none;
  const SCEV* jumps = evolution_.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(jumps) || jumps->getExpressionSize() > largestExpression)
    return none;
  return widened(expand(*jumps, open));
}

Ref LoopCounts::stepOf(PHINode& phi, const Loop& loop, const Iterations& open) {
  const SCEV* change = changeOf(phi, loop);
  return change && change->getExpressionSize() <= largestExpression ? expand(*change, open) : none;
}

/// Scalar evolution does not see that `k` in `for (y ...) for (x ...) ++k` grows steadily with `y`.
/// So each inner loop's variable is replaced by the value that it ends with.
const SCEV* LoopCounts::changeOf(PHINode& phi, const Loop& loop) {
  const SCEV* own = evolution_.getSCEV(&phi);
  if (const auto* series = dyn_cast<SCEVAddRecExpr>(own); series && series->getLoop() == &loop)
    return series->isAffine() ? series->getOperand(1) : nullptr;
  if (!loop.getLoopLatch()) return nullptr;
  const SCEV* next =
      evolution_.getSCEVAtScope(phi.getIncomingValueForBlock(loop.getLoopLatch()), &loop);
  for (const Loop* inner : loop) {
    const SCEV* jumps = evolution_.getBackedgeTakenCount(inner);
    if (isa<SCEVCouldNotCompute>(jumps) || !inner->getLoopPredecessor()) continue;
    for (PHINode& other : inner->getHeader()->phis()) {
      const SCEV* unknown = evolution_.getUnknown(&other);
      const SCEV* change = SCEVExprContains(next, [&](const SCEV* part) { return part == unknown; })
                               ? changeOf(other, *inner)
                               : nullptr;
      if (!change) continue;
      const SCEV* start = evolution_.getSCEVAtScope(
          other.getIncomingValueForBlock(inner->getLoopPredecessor()), &loop);
      ValueToSCEVMapTy ending;
      ending[&other] = evolution_.getAddExpr(
          start, evolution_.getMulExpr(
                     change, evolution_.getTruncateOrZeroExtend(jumps, change->getType())));
      next = SCEVParameterRewriter::rewrite(next, evolution_, ending);
    }
  }
  const SCEV* change = evolution_.getMinusSCEV(next, own);
  return evolution_.isLoopInvariant(change, &loop) ? change : nullptr;
}

Ref LoopCounts::widened(Ref count) {
  if (count == none || builder_[count].type == ir::Type::I64) return count;
  return builder_.add(Op::ZeroExtend, ir::Type::I64, {count});
}

Ref LoopCounts::limit(const Loop& loop, const Iterations& open) {
  SmallVector<BasicBlock*> exits;
  SmallVector<BasicBlock*> latches;
  loop.getExitingBlocks(exits);
  loop.getLoopLatches(latches);
  ir::Refs limits;
  for (BasicBlock* exiting : exits) {
    const auto* branch = dyn_cast<BranchInst>(exiting->getTerminator());
    if (!branch ||
        !all_of(latches, [&](BasicBlock* latch) { return dominators_.dominates(exiting, latch); }))
      continue;
    const SCEV* jumps = evolution_.getExitCount(&loop, exiting);
    const Ref count =
        isa<SCEVCouldNotCompute>(jumps) || jumps->getExpressionSize() > largestExpression
            ? none
            : widened(expand(*jumps, open));
    if (count != none)
      limits.push_back(count);
    else
      addLimits(*branch->getCondition(), loop.contains(branch->getSuccessor(0)), loop, open,
                limits);
  }
  Ref least = none;
  for (const Ref each : limits)
    least = least == none
                ? each
                : builder_.add(
                      Op::Select, ir::Type::I64,
                      {builder_.add(Op::UnsignedLess, ir::Type::Bool, {each, least}), each, least});
  return least;
}

void LoopCounts::addLimits(Value& test, bool goesOn, const Loop& loop, const Iterations& open,
                           ir::Refs& limits) {
  using namespace PatternMatch;
  Value* left = nullptr;
  Value* right = nullptr;
  if (match(&test, m_Not(m_Value(left)))) return addLimits(*left, !goesOn, loop, open, limits);
  if (goesOn ? match(&test, m_LogicalAnd(m_Value(left), m_Value(right)))
             : match(&test, m_LogicalOr(m_Value(left), m_Value(right)))) {
    addLimits(*left, goesOn, loop, open, limits);
    return addLimits(*right, goesOn, loop, open, limits);
  }
  const auto* comparison = dyn_cast<ICmpInst>(&test);
  // A narrower counter may well wrap round.
  if (!comparison || comparison->getOperand(0)->getType()->getScalarSizeInBits() < 32) return;
  CmpInst::Predicate predicate =
      goesOn ? comparison->getPredicate() : comparison->getInversePredicate();
  for (const unsigned side : {0U, 1U}) {
    const auto* counter =
        dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(comparison->getOperand(side)));
    const SCEV* end = evolution_.getSCEV(comparison->getOperand(1 - side));
    if (counter && counter->getLoop() == &loop && counter->isAffine() &&
        evolution_.isLoopInvariant(end, &loop))
      if (const Ref most = limitOfCounter(predicate, *counter, *end, open); most != none)
        limits.push_back(most);
    predicate = CmpInst::getSwappedPredicate(predicate);
  }
}

/// Scalar evolution gives up where the step is not a constant, or may miss the end. Here the launch
/// decides: `k < n` with a step of `d` has the limit `d > 0 ? (n - k - 1 + d) / d : -1`.
Ref LoopCounts::limitOfCounter(CmpInst::Predicate goesOn, const SCEVAddRecExpr& counter,
                               const SCEV& end, const Iterations& open) {
  constexpr ir::Type wide = ir::Type::I64;
  const Ref first = expand(*counter.getStart(), open);
  const Ref change = expand(*counter.getOperand(1), open);
  const Ref last = expand(end, open);
  if (first == none || change == none || last == none || goesOn == CmpInst::ICMP_EQ) return none;
  const ir::Type own = builder_[first].type;
  const auto number = [&](std::int64_t value) { return builder_.constant(wide, value); };
  const auto add = [&](Op op, Ref left, Ref right) {
    return builder_.add(op, builder_[left].type, {left, right});
  };
  const auto test = [&](Op op, Ref left, Ref right) {
    return builder_.add(op, ir::Type::Bool, {left, right});
  };
  const auto select = [&](Ref holds, Ref yes, Ref no) {
    return builder_.add(Op::Select, wide, {holds, yes, no});
  };
  const auto extend = [&](Ref value) {
    return CmpInst::isUnsigned(goesOn) ? widened(value) : builder_.resize(value, wide);
  };
  const bool isDown = ICmpInst::isGT(goesOn) || ICmpInst::isGE(goesOn);
  const bool isStrict = !CmpInst::isNonStrictPredicate(goesOn);

  // Both are turned so that the counter should go up.
  Ref step = builder_.resize(change, wide);
  Ref distance = add(Op::Subtract, extend(last), extend(first));
  const Ref goesDown = goesOn == CmpInst::ICMP_NE ? test(Op::SignedLess, step, number(0))
                       : isDown                   ? ir::always
                                                  : ir::never;
  for (Ref* value : {&step, &distance})
    *value = select(goesDown, add(Op::Subtract, number(0), *value), *value);
  const Ref ends = builder_.both(test(Op::SignedLess, number(0), step),
                                 test(Op::SignedLess, number(-1), distance));
  step = select(ends, step, number(1));
  if (goesOn == CmpInst::ICMP_NE) {
    const Ref meets = test(Op::Equal, add(Op::SignedRemainder, distance, step), number(0));
    return select(builder_.both(ends, meets), add(Op::SignedDivide, distance, step), number(-1));
  }

  const auto goesOnAt = [&](Ref value) {
    const Op less = CmpInst::isUnsigned(goesOn) ? Op::UnsignedLess : Op::SignedLess;
    const Ref holds = isDown == isStrict ? test(less, last, value) : test(less, value, last);
    return isStrict ? holds : builder_.negation(holds);
  };
  const Ref steps =
      add(Op::Add, add(Op::SignedDivide, add(Op::Add, distance, number(isStrict ? -1 : 0)), step),
          number(1));
  // The counter must not wrap round to where the test holds again. The first of these is the
  // farthest that it could get, and the second is exact, but harder to work out.
  const Ref farthest = add(Op::Add, add(Op::Add, last, change),
                           builder_.constant(own, !isStrict ? 0
                                                  : isDown  ? 1
                                                            : -1));
  const Ref reached = add(Op::Add, first, add(Op::Multiply, change, builder_.resize(steps, own)));
  const Ref stops = builder_.negation(builder_.both(goesOnAt(farthest), goesOnAt(reached)));
  return select(goesOnAt(first), select(builder_.both(ends, stops), steps, number(-1)), number(0));
}

Ref LoopCounts::expand(const SCEV& value, const Iterations& open) {
  const ir::Type type = typeOf(*value.getType());
  if (!isInteger(type)) return none;
  if (const auto* known = dyn_cast<SCEVConstant>(&value)) return builder_.of(*known->getValue());
  if (const auto* other = dyn_cast<SCEVUnknown>(&value)) return builder_.of(*other->getValue());
  ir::Refs operands;
  for (const SCEV* operand : value.operands()) operands.push_back(expand(*operand, open));
  if (operands.empty() || is_contained(operands, none)) return none;

  if (isa<SCEVZeroExtendExpr>(value)) return builder_.add(Op::ZeroExtend, type, operands);
  if (isa<SCEVIntegralCastExpr>(value)) return builder_.resize(operands[0], type);
  if (const auto* series = dyn_cast<SCEVAddRecExpr>(&value)) {
    const auto loop = open.find(series->getLoop());
    if (!series->isAffine() || loop == open.end()) return none;
    return builder_.add(Op::Induction, type, {operands[0], operands[1], loop->second});
  }
  Ref result = operands[0];
  for (const Ref operand : drop_begin(operands))
    if (result != none) result = combine(value, result, operand);
  return result;
}

Ref LoopCounts::combine(const SCEV& value, Ref left, Ref right) {
  const ir::Type type = typeOf(*value.getType());
  const SCEVTypes kind = value.getSCEVType();
  if (kind == scAddExpr || kind == scMulExpr)
    return builder_.add(kind == scAddExpr ? Op::Add : Op::Multiply, type, {left, right});
  if (kind == scUDivExpr)
    return builder_.kernel().constantAt(right) > 0
               ? builder_.add(Op::UnsignedDivide, type, {left, right})
               : none;
  if (!isa<SCEVMinMaxExpr>(value)) return none;
  const Op less = kind == scUMaxExpr || kind == scUMinExpr ? Op::UnsignedLess : Op::SignedLess;
  // It tells an empty loop from another, and loops are seldom empty.
  const Ref isLess =
      builder_.add({less, ir::Type::Bool, {left, right}, 0, ir::Instruction::isStable});
  if (kind == scUMaxExpr || kind == scSMaxExpr) std::swap(left, right);
  return builder_.add(Op::Select, type, {isLess, left, right});
}

} // namespace kiln::translator
