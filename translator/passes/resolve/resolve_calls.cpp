// Devirtualisation by indirect-call promotion, with targets from the points-to analysis:
//
//   call %f(%x)    =>    if (%f == @square) call @square(%x)
//                        else if (%f == @cube) call @cube(%x)
//                        else call %f(%x)
//
// Once no more targets appear, the last call becomes `unreachable`, or an error if %f may be a
// pointer from the host.
#include "passes/resolve/resolve_calls.hpp"

#include "passes/support/markers.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// On an indirect call: the symbols that have guards already, each between spaces.
constexpr StringLiteral promotedAttribute = "kiln-promoted";

std::vector<CallInst*> indirectCalls(Function& function) {
  std::vector<CallInst*> calls = instructionsOf<CallInst>(function);
  std::erase_if(calls, [](const CallInst* call) {
    return call->isInlineAsm() || isa<Function>(call->getCalledOperand()) ||
           call->hasFnAttr(problemAttribute);
  });
  return calls;
}

/// For a virtual call, marks `this` as an object whose vtable has the call's target.
void narrowReceiver(CallInst& direct, Value& callee) {
  auto* entry = dyn_cast<LoadInst>(&callee);
  APInt offset(64, 0);
  auto* vtable =
      entry ? dyn_cast<LoadInst>(entry->getPointerOperand()->stripAndAccumulateConstantOffsets(
                  direct.getDataLayout(), offset, true))
            : nullptr;
  if (!vtable) return;
  Builder builder(&direct);
  FunctionCallee marker = direct.getModule()->getOrInsertFunction(
      receiverFunction, builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty(),
      builder.getPtrTy());
  cast<Function>(marker.getCallee())->setDoesNotAccessMemory();
  for (Use& argument : direct.args())
    if (argument == vtable->getPointerOperand())
      argument =
          builder.CreateCall(marker, {argument, builder.getInt(offset), direct.getCalledOperand()});
}

void promote(CallInst& call, Function& target) {
  Instruction* direct = nullptr;
  Instruction* indirect = nullptr;
  SplitBlockAndInsertIfThenElse(Builder(&call).CreateICmpEQ(call.getCalledOperand(), &target),
                                &call, &direct, &indirect);
  auto* copy = cast<CallInst>(call.clone());
  copy->setCalledFunction(&target);
  copy->insertBefore(direct->getIterator());
  narrowReceiver(*copy, *call.getCalledOperand());
  if (!call.getType()->isVoidTy()) {
    PHINode* result = Builder(&call).CreatePHI(call.getType(), 2);
    call.replaceAllUsesWith(result);
    result->addIncoming(copy, direct->getParent());
    result->addIncoming(&call, indirect->getParent());
  }
  call.moveBefore(*indirect->getParent(), indirect->getIterator());
}

/// For a message: names the object, and not its `vtable` member.
std::string describeSource(const Object& object) {
  StringRef name = object.name;
  if (name == "'vtable'") return "'this'";
  return name.consume_back(".vtable'") ? name.str() + "'" : object.name;
}

} // namespace

bool hasIndirectCalls(Function& function) { return !indirectCalls(function).empty(); }

bool foldVtablePointers(Function& function, PointsTo& pointsTo) {
  std::vector<std::pair<LoadInst*, Value*>> folds;
  for (LoadInst* load : instructionsOf<LoadInst>(function)) {
    const Targets places = pointsTo.of(*load->getPointerOperand());
    if (!load->getType()->isPointerTy() || places.size() != 1 ||
        pointsTo[*places.begin()].kind != Object::Kind::Region)
      continue;
    Builder builder(load);
    if (const auto vtable = pointsTo.vtableAt(*places.begin(), pointerSize))
      folds.emplace_back(load, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(),
                                                                  vtable->first, vtable->second));
  }
  for (const auto& [load, vtable] : folds) replaceInstruction(*load, vtable);
  return !folds.empty();
}

bool promoteIndirectCalls(Function& function, PointsTo& pointsTo, bool isTooDeep) {
  std::vector<std::pair<CallInst*, Function*>> promotions;
  for (CallInst* call : indirectCalls(function)) {
    std::string promoted = call->getFnAttr(promotedAttribute).getValueAsString().str();
    for (const Target& target : pointsTo.of(*call->getCalledOperand())) {
      if (pointsTo[target].kind != Object::Kind::Function) continue;
      auto& callee = *cast<Function>(pointsTo[target].values[0]);
      const std::string entry = " " + callee.getName().str() + " ";
      if (callee.getFunctionType() != call->getFunctionType() ||
          StringRef(promoted).contains(entry))
        continue;
      promoted += entry;
      promotions.emplace_back(call, &callee);
    }
    setAttribute(*call, promotedAttribute, promoted);
  }
  for (const auto& [call, callee] : promotions) {
    if (isTooDeep) {
      setAttribute(*call, subjectAttribute, "a virtual function or function pointer");
      markProblem(*call, Problem::Recursion);
    } else {
      promote(*call, *callee);
    }
  }
  return !isTooDeep && !promotions.empty();
}

void removeIndirectCalls(Function& function, PointsTo& pointsTo) {
  std::vector<WeakVH> impossible;
  for (CallInst* call : indirectCalls(function)) {
    // A function pointer that is loaded from the host, or through a pointer that was.
    Targets sources = pointsTo.of(*call->getCalledOperand());
    if (auto* load = dyn_cast<LoadInst>(call->getCalledOperand()))
      sources.add(pointsTo.of(*load->getPointerOperand()));
    const Object* host = nullptr;
    for (const Target& target : sources)
      if (pointsTo[target].kind == Object::Kind::Refused && (!host || host->isConsequence))
        host = &pointsTo[target];
    if (!host) {
      impossible.emplace_back(call);
      continue;
    }
    setAttribute(*call, subjectAttribute, describeSource(*host));
    markProblem(*call, host->problem == Problem::HostPointer ? Problem::HostCall : host->problem);
    // Reading the host's vtable is a part of this call, and no fault of its own.
    if (host->isConsequence && !host->name.ends_with("vtable'"))
      setAttribute(*call, consequenceAttribute);
  }
  for (const WeakVH& call : impossible)
    if (call) changeToUnreachable(cast<Instruction>(call));
}

} // namespace kiln::translator
