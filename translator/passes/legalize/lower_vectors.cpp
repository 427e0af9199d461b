//   %sum = call @llvm.vector.reduce.add(<2 x i32> %v)    =>    %sum = add %v[0], %v[1]
//   %n = bitcast <2 x i32> %v to i64                     =>    %n = or (zext %v[0]),
//                                                                      (shl (zext %v[1]), 32)
#include "passes/legalize/lower_vectors.hpp"

#include "model/ir.hpp"
#include "passes/legalize/components.hpp"
#include "passes/legalize/sse_intrinsics.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// Clang fills a short vector of `bool` up to a byte with poison, which would spread to every bit.
Components definedComponentsOf(Builder& builder, Value* vector) {
  Components components = componentsOf(builder, vector);
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(vector))
    for (auto [component, source] : zip(components, shuffle->getShuffleMask()))
      if (source == PoisonMaskElem) component = Constant::getNullValue(component->getType());
  return components;
}

Value* regroupComponents(BitCastInst& cast) {
  Builder builder(&cast);
  const unsigned fromBits = cast.getSrcTy()->getScalarSizeInBits();
  const unsigned toBits = cast.getDestTy()->getScalarSizeInBits();
  IntegerType* word = builder.getIntNTy(std::max(fromBits, toBits));
  const Components sources = definedComponentsOf(builder, cast.getOperand(0));
  Components results;
  for (unsigned first = 0; first < fromBits * sources.size(); first += toBits) {
    Value* result = nullptr;
    for (unsigned component = first / fromBits; component * fromBits < first + toBits;
         ++component) {
      Value* piece = builder.CreateZExt(
          builder.CreateBitCast(sources[component], builder.getIntNTy(fromBits)), word);
      const unsigned start = component * fromBits;
      if (start != first)
        piece = start > first ? builder.CreateShl(piece, start - first)
                              : builder.CreateLShr(piece, first - start);
      result = result ? builder.CreateOr(result, piece) : piece;
    }
    results.push_back(builder.CreateBitCast(builder.CreateTrunc(result, builder.getIntNTy(toBits)),
                                            cast.getDestTy()->getScalarType()));
  }
  return fromComponents(builder, cast.getDestTy(), results);
}

Value* reduce(IntrinsicInst& call) {
  Builder builder(&call);
  const Intrinsic::ID id = call.getIntrinsicID();
  const unsigned opcode = getArithmeticReductionInstruction(id);
  Value* result = call.arg_size() == 2 ? call.getArgOperand(0) : nullptr;
  for (Value* component : componentsOf(builder, call.getArgOperand(call.arg_size() - 1))) {
    if (!result)
      result = component;
    else if (Instruction::isBinaryOp(opcode))
      result = builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), result, component);
    else
      result = builder.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(id), result, component);
  }
  return result;
}

Value* lowered(Instruction& instruction) {
  if (auto* cast = dyn_cast<BitCastInst>(&instruction)) {
    Type* from = cast->getSrcTy();
    Type* to = cast->getDestTy();
    const bool keepsComponents = from->isVectorTy() == to->isVectorTy() &&
                                 from->getScalarSizeInBits() == to->getScalarSizeInBits();
    return keepsComponents ? nullptr : regroupComponents(*cast);
  }
  auto* call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call)
    return isa<CallInst>(instruction) ? expandSseAssembly(cast<CallInst>(instruction)) : nullptr;
  return calleeName(*call).starts_with("llvm.vector.reduce.") ? reduce(*call)
                                                              : expandSseIntrinsic(*call);
}

} // namespace

bool lowerVectors(Function& function) {
  bool hasVectors = false;
  const auto isVector = [](const Value* value) { return value->getType()->isVectorTy(); };
  for (Instruction* instruction : instructionsOf<Instruction>(function)) {
    hasVectors |= isVector(instruction) || any_of(instruction->operand_values(), isVector);
    if (Value* value = lowered(*instruction)) replaceInstruction(*instruction, value);
  }
  return hasVectors;
}

} // namespace kiln::translator
