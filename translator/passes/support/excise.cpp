// Error recovery. A refused instruction gives way to calls that every later pass accepts:
//
//   %r = call i32 @rand_r(ptr %seed)    =>    call @kiln.unknown(ptrtoint %seed)
//                                             %r = trunc (call @kiln.unknown())
//
// The first call keeps the code that computes %seed alive, so its own faults are still found.
#include "passes/support/excise.hpp"

#include "passes/support/markers.hpp"

#include <llvm/IR/CFG.h>

namespace kiln::translator {
namespace {

using namespace llvm;

Value* callUnknown(Builder& builder, ArrayRef<Value*> words) {
  const FunctionCallee unknown = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      unknownFunction, FunctionType::get(builder.getInt64Ty(), /*isVarArg=*/true));
  return builder.CreateCall(unknown, words);
}

/// Passes the value as an i64, the one type of argument that every later pass accepts.
void keepAlive(Builder& builder, Value* value) {
  Type* word = builder.getInt64Ty();
  const Type* type = value->getType();
  if (isa<Constant>(value)) return;
  if (type->isPointerTy()) callUnknown(builder, builder.CreatePtrToInt(value, word));
  if (type->isIntegerTy()) callUnknown(builder, builder.CreateZExtOrTrunc(value, word));
  if (type->isFloatingPointTy()) callUnknown(builder, builder.CreateFPToSI(value, word));
}

} // namespace

Value* unknownValue(Builder& builder, Type* type) {
  if (type->isPointerTy()) return builder.CreateIntToPtr(callUnknown(builder, {}), type);
  if (type->isIntegerTy()) return builder.CreateZExtOrTrunc(callUnknown(builder, {}), type);
  if (type->isFloatTy() || type->isDoubleTy())
    return builder.CreateSIToFP(callUnknown(builder, {}), type);
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return builder.CreateVectorSplat(vector->getNumElements(),
                                     unknownValue(builder, vector->getElementType()));
  // An aggregate is built from unknown parts. An unsupported floating-point type stays poison, as
  // its users are refused too.
  Value* whole = PoisonValue::get(type);
  for (unsigned index = 0; Type* part = ExtractValueInst::getIndexedType(type, index); ++index)
    whole = builder.CreateInsertValue(whole, unknownValue(builder, part), index);
  return whole;
}

void excise(Instruction& refused) {
  Builder builder(&refused);
  if (auto* call = dyn_cast<CallInst>(&refused)) {
    for (Value* argument : call->args()) keepAlive(builder, argument);
    // The real fault is then in the code that computes the callee, which must stay alive.
    if (call->hasFnAttr(consequenceAttribute)) keepAlive(builder, call->getCalledOperand());
  } else if (!isa<PHINode>(refused)) {
    for (Value* operand : refused.operand_values()) keepAlive(builder, operand);
  }
  if (const std::optional<Access> access = asAccess(refused))
    keepAlive(builder, builder.CreateLoad(builder.getInt8Ty(), access->pointer()));
  Type* type = refused.getType();
  replaceInstruction(refused, type->isVoidTy() ? nullptr : unknownValue(builder, type));
}

void exciseComputedGotos(Function& function) {
  for (IndirectBrInst* jump : instructionsOf<IndirectBrInst>(function)) {
    if (jump->getNumDestinations() == 0) continue;
    // Clang sends all of a function's computed gotos through one jump, which has no line.
    for (BasicBlock* from : predecessors(jump->getParent()))
      markProblem(insertMarker(*from->getTerminator(), refuseFunction, "a computed goto"),
                  Problem::Unsupported);
    Builder builder(jump);
    SwitchInst* choice = builder.CreateSwitch(callUnknown(builder, {}), jump->getDestination(0));
    for (BasicBlock* label : drop_begin(jump->successors()))
      choice->addCase(builder.getInt64(choice->getNumCases()), label);
    jump->eraseFromParent();
  }
  // Labels that no jump uses may still be compared.
  Builder builder(function.getContext());
  for (const auto& [index, block] : enumerate(function))
    if (BlockAddress* address = BlockAddress::lookup(&block)) {
      address->replaceAllUsesWith(
          builder.CreateIntToPtr(builder.getInt64(index), address->getType()));
      address->destroyConstant();
    }
}

} // namespace kiln::translator
