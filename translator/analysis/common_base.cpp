//   rows[i].data() + k   and  rows[i].data()     the base is `rows[i].data()`
//   rows[i].data()       and  rows[j].data()     no common base, although their targets are equal
#include "analysis/common_base.hpp"

#include <llvm/ADT/Sequence.h>
#include <llvm/Analysis/ValueTracking.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Enough for the path to a row of a row.
constexpr unsigned deepestPath = 12;

/// A kernel cannot change the host's pointers, so loads from one place there all give the same.
bool loadsHostPointer(Instruction& instruction, PointsTo& pointsTo) {
  const auto isRegion = [&](const Target& target) {
    return is_contained({Object::Kind::Region, Object::Kind::Null}, pointsTo[target].kind);
  };
  return isa<LoadInst>(instruction) && instruction.getType()->isPointerTy() &&
         all_of(pointsTo.of(*instruction.getOperand(0)), isRegion);
}

/// Value numbering on demand: whether both apply the same operations to the same values.
bool areEqual(Value& left, Value& right, PointsTo& pointsTo, unsigned depth = 0) {
  if (&left == &right) return true;
  auto* first = dyn_cast<Instruction>(&left);
  auto* second = dyn_cast<Instruction>(&right);
  if (!first || !second || depth == deepestPath || !first->isSameOperationAs(second) ||
      !(isa<GetElementPtrInst, CastInst, BinaryOperator>(first) ||
        loadsHostPointer(*first, pointsTo)))
    return false;
  return all_of(seq(first->getNumOperands()), [&](unsigned index) {
    return areEqual(*first->getOperand(index), *second->getOperand(index), pointsTo, depth + 1);
  });
}

bool comesFrom(Value& pointer, Value& base, PointsTo& pointsTo, const DominatorTree& dominators) {
  SetVector<Value*> web;
  web.insert(&pointer);
  for (std::size_t next = 0; next < web.size(); ++next) {
    Value* value = web[next];
    if (isa<ConstantPointerNull, UndefValue>(value) || areEqual(*value, base, pointsTo)) continue;
    if (!isa<GetElementPtrInst, PHINode, SelectInst>(value)) return false;
    // Unless the base dominates it, a phi may hold the base's value from an earlier iteration.
    if (const auto* phi = dyn_cast<PHINode>(value); phi && !dominators.dominates(&base, phi))
      return false;
    for (Value* operand : cast<User>(value)->operand_values())
      if (operand->getType()->isPointerTy()) web.insert(operand);
  }
  return true;
}

} // namespace

bool haveCommonBase(Value& left, Value& right, PointsTo& pointsTo,
                    const DominatorTree& dominators) {
  constexpr unsigned anyDepth = 0;
  SmallVector<const Value*> bases;
  getUnderlyingObjects(&left, bases, nullptr, anyDepth);
  bases.append({getUnderlyingObject(&left, anyDepth), getUnderlyingObject(&right, anyDepth)});
  return any_of(bases, [&](const Value* candidate) {
    auto& base = const_cast<Value&>(*candidate);
    return comesFrom(left, base, pointsTo, dominators) &&
           comesFrom(right, base, pointsTo, dominators);
  });
}

} // namespace kiln::translator
