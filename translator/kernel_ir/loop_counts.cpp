#include "kernel_ir/loop_counts.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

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
      evolution_(function, library_, assumptions_, dominators, loops), builder_(builder) {}

Ref LoopCounts::count(const Loop& loop, const Iterations& open) {
  const BasicBlock* exiting = loop.getExitingBlock();
  if (!exiting || !isa<BranchInst>(exiting->getTerminator()) ||
      any_of(loop, [&](const Loop* inner) { return inner->contains(exiting); }))
    return none;
  const SCEV* jumps = evolution_.getBackedgeTakenCount(&loop);
  if (isa<SCEVCouldNotCompute>(jumps) || jumps->getExpressionSize() > largestExpression)
    return none;
  const Ref count = expand(*jumps, open);
  if (count == none || builder_[count].type == ir::Type::I64) return count;
  return builder_.add(Op::ZeroExtend, ir::Type::I64, {count});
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
