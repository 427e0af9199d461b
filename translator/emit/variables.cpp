// Builds expression trees. A value with one use in its own block, and no name in the source, is
// *nested* in that use, unless that would move a load past a write:
//
//   %a = load x[i]
//   %b = load y[i]                   const float t1 = x[i];
//   store (fmul %b, 2), x[i]   =>    x[i] = y[i] * 2.0f;
//   store %a, y[i]                   y[i] = t1;
//
// It also orders the assignments that stand for the phis on each edge.
#include "emit/variables.hpp"

#include "analysis/wrapped_index.hpp"
#include "model/ir.hpp"

#include <llvm/IR/CFG.h>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr unsigned deepestNesting = 8;

/// Printed again at each use, as it costs nothing and a variable for it would only be noise.
bool isRematerialized(const Instruction& instruction) {
  if (const auto* extraction = dyn_cast<ExtractValueInst>(&instruction))
    return isa<AtomicCmpXchgInst>(extraction->getAggregateOperand());
  return isa<GetElementPtrInst>(instruction) ||
         (isa<SExtInst, ZExtInst>(instruction) && sourceName(instruction).empty());
}

/// Whether it is floating-point arithmetic for the second operand of `&&` or `||`. Nested there, it
/// would be evaluated behind a branch that the IR does not have.
bool isComparedLazily(const Instruction& instruction) {
  const User* comparison = instruction.user_back();
  return isa<FCmpInst>(comparison) && isa<BinaryOperator, CallInst>(instruction) &&
         comparison->hasOneUse() && comparison->use_begin()->getOperandNo() > 0 &&
         comparison->user_back()->getType()->isIntegerTy(1);
}

bool mayNest(const Instruction& instruction) {
  return instruction.hasOneUse() && sourceName(instruction).empty() &&
         !isa<PHINode, FreezeInst>(instruction) && !instruction.mayHaveSideEffects() &&
         !isPlaceholder(instruction) && !isComparedLazily(instruction);
}

/// The instruction at which a use is evaluated: for a phi, the end of the edge's block.
const Instruction* evaluatedAt(const Use& use) {
  const auto* phi = dyn_cast<PHINode>(use.getUser());
  return phi ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
}

/// Whether the phi looks like a loop's induction variable. Its assignment goes last, so that it can
/// move into a `for`.
bool isCounter(const PHINode* phi) {
  return phi->getType()->isIntegerTy() && any_of(phi->users(), [&](const User* user) {
           if (isa<CastInst>(user) && user->hasOneUser()) user = user->user_back();
           return isa<ICmpInst>(user) && cast<Instruction>(user)->getParent() == phi->getParent();
         });
}

} // namespace

Variables::Variables(const LoweredVariant& variant) : vectors_(variant) {
  const Function& function = *variant.function;
  for (const BasicBlock& block : function) {
    chooseNested(block);
    for (const PHINode& phi : block.phis())
      for (const auto& [value, from] : zip(phi.incoming_values(), phi.blocks()))
        incomingValues_[{&phi, from}] = value.get();
  }
  for (const BasicBlock& block : function)
    for (const BasicBlock* next : successors(&block)) orderCopies(block, *next);
}

void Variables::chooseNested(const BasicBlock& block) {
  /// Where an instruction is evaluated: how many of the block's writes come at or after the
  /// statement that holds it, and how deep in that statement's expression it is.
  struct Home {
    unsigned laterWrites;
    unsigned depth;
  };
  DenseMap<const Instruction*, Home> homes;
  unsigned laterWrites = 0;
  for (const Instruction& instruction : reverse(block)) {
    if (instruction.mayWriteToMemory()) ++laterWrites;
    // A copy, as adding this instruction's home may move the others.
    std::optional<Home> home;
    if (instruction.hasOneUse())
      if (const auto found = homes.find(evaluatedAt(*instruction.use_begin()));
          found != homes.end())
        home = found->second;
    // A load must not move past a write.
    const bool fits =
        home && (!instruction.mayReadFromMemory() || home->laterWrites == laterWrites);
    if (const VectorAccess* vector = vectorOf(instruction); vector && isa<LoadInst>(instruction)) {
      if (vector->anchor != &instruction) nested_.insert(&instruction);
    } else if (isWrappedIndex(instruction)) {
      homes[&instruction] = {laterWrites, 0};
    } else if (isRematerialized(instruction)) {
      nested_.insert(&instruction);
      if (fits) homes[&instruction] = *home;
    } else if (fits && mayNest(instruction) && home->depth < deepestNesting) {
      nested_.insert(&instruction);
      homes[&instruction] = {home->laterWrites, home->depth + 1};
    } else {
      homes[&instruction] = {laterWrites, 0};
    }
  }
}

bool Variables::isStatement(const Instruction& instruction) const {
  return !isNested(instruction) && !isa<PHINode>(instruction) && !instruction.isTerminator() &&
         !isPlaceholder(instruction);
}

void Variables::forEachRead(const Value& value,
                            function_ref<void(const Instruction&)> visit) const {
  const auto* instruction = dyn_cast<Instruction>(&value);
  if (!instruction || isPlaceholder(value)) return;
  if (const VectorAccess* vector = vectorOf(value)) return visit(*vector->anchor);
  if (!isNested(value)) return visit(*instruction);
  for (const Value* operand : instruction->operand_values()) forEachRead(*operand, visit);
}

bool Variables::reads(const Value& value, const Value& variable) const {
  bool found = false;
  forEachRead(value, [&](const Instruction& read) { found |= &read == &variable; });
  return found;
}

void Variables::orderCopies(const BasicBlock& from, const BasicBlock& to) {
  const auto [entry, isNew] = copies_.try_emplace({&from, &to});
  if (!isNew) return;
  const auto source = [&](const PHINode* phi) { return &incomingValue(*phi, from); };
  std::vector<const PHINode*> pending;
  for (const PHINode& phi : to.phis())
    if (source(&phi) != &phi) pending.push_back(&phi);
  std::stable_partition(pending.begin(), pending.end(), std::not_fn(isCounter));

  DenseMap<const Value*, int> readers;
  const auto countReads = [&](const PHINode* phi, int change) {
    forEachRead(*source(phi),
                [&](const Instruction& read) { readers[&read] += &read == phi ? 0 : change; });
  };
  for (const PHINode* phi : pending) countReads(phi, 1);
  while (!pending.empty()) {
    const auto ready =
        find_if(pending, [&](const PHINode* phi) { return readers.lookup(phi) == 0; });
    if (ready != pending.end()) {
      countReads(*ready, -1);
      entry->second.push_back(*ready);
      pending.erase(ready);
      continue;
    }
    // The remaining assignments form a cycle. One value gets a variable of its own, which breaks
    // it.
    const Value* broken =
        source(*find_if(pending, [&](const PHINode* phi) { return isNested(*source(phi)); }));
    for (const PHINode* phi : pending) countReads(phi, -1);
    nested_.erase(broken);
    for (const PHINode* phi : pending) countReads(phi, 1);
  }
}

} // namespace kiln::translator
