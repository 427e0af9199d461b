#include "cpu/lanes/lane_builder.hpp"

#include <llvm/IR/MDBuilder.h>

namespace kiln::translator {

using namespace llvm;
using detail::SimdCall;

LaneBuilder::LaneBuilder(Function& routine, const BlockForm& form)
    : Builder(routine.getContext()), routine_(routine), form_(form) {
  SetInsertPoint(newBlock());
  BasicBlock* start = newBlock();
  CreateBr(start);
  SetInsertPoint(start);
}

BasicBlock* LaneBuilder::newBlock() { return BasicBlock::Create(getContext(), "", &routine_); }

Value* LaneBuilder::once(function_ref<Value*()> build) {
  const InsertPointGuard restore(*this);
  SetInsertPoint(routine_.getEntryBlock().getTerminator());
  return build();
}

Value* LaneBuilder::member(std::size_t offset) {
  return once([&] { return CreatePtrAdd(routine_.getArg(0), getInt64(offset)); });
}

Value* LaneBuilder::given(Type* type, std::size_t offset) {
  return once([&] { return CreateLoad(type, member(offset)); });
}

Value* LaneBuilder::argument(Type* type, std::uint32_t index) {
  Value* words = given(getPtrTy(), offsetof(SimdCall, arguments));
  return once([&] { return CreateLoad(type, CreateConstGEP1_32(getInt64Ty(), words, index)); });
}

Value* LaneBuilder::callImport(const std::string& name, Type* result, ArrayRef<Value*> arguments) {
  const std::size_t index = find(imports_, name) - imports_.begin();
  if (index == imports_.size()) imports_.push_back(name);
  Value* table = given(getPtrTy(), offsetof(SimdCall, imports));
  Value* address =
      CreateLoad(getPtrTy(), CreatePtrAdd(table, getInt64(index * sizeof(detail::SimdImport))));
  const SmallVector<Type*> types(map_range(arguments, std::mem_fn(&Value::getType)));
  CallInst* call = CreateCall(FunctionType::get(result, types, false), address, arguments);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

Type* LaneBuilder::typeOf(ir::Type type) {
  if (isReal(type)) return type == ir::Type::F32 ? getFloatTy() : getDoubleTy();
  return getIntNTy(type == ir::Type::Bool ? 1 : 8 * sizeOf(type));
}

VectorType* LaneBuilder::vectorOf(Type* element) {
  const bool isWidened = element->isIntegerTy(1) && form_.processor->masking != Masking::All;
  return FixedVectorType::get(isWidened ? getInt32Ty() : element, form_.lanes());
}

Value* LaneBuilder::toMask(Value* truths) { return CreateSExt(truths, vectorOf(getInt1Ty())); }

Value* LaneBuilder::toTruths(Value* mask) {
  return mask->getType()->isIntOrIntVectorTy(1) ? mask : CreateIsNeg(mask);
}

Value* LaneBuilder::splat(Value* scalar) {
  Type* element = vectorOf(scalar->getType())->getElementType();
  return CreateVectorSplat(form_.lanes(),
                           element == scalar->getType() ? scalar : CreateSExt(scalar, element));
}

Vectors LaneBuilder::series(Value* first, Value* stride) {
  Value* firsts = splat(first);
  Value* strides = splat(CreateTrunc(stride, first->getType()));
  return each([&](unsigned vector) {
    SmallVector<Constant*> places;
    for (unsigned lane = 0; lane < form_.lanes(); ++lane)
      places.push_back(ConstantInt::get(first->getType(), vector * form_.lanes() + lane));
    return CreateAdd(firsts, CreateMul(strides, ConstantVector::get(places)));
  });
}

Vectors LaneBuilder::vectorsOf(const LaneValue& value) {
  if (!value.vectors.empty()) return value.vectors;
  return value.stride ? series(value.scalar, value.stride)
                      : Vectors(form_.vectors, splat(value.scalar));
}

Vectors LaneBuilder::each(function_ref<Value*(unsigned)> build) {
  Vectors vectors;
  for (unsigned vector = 0; vector < form_.vectors; ++vector) vectors.push_back(build(vector));
  return vectors;
}

Vectors LaneBuilder::both(const Vectors& first, const Vectors& second) {
  if (first.empty() || second.empty()) return first.empty() ? second : first;
  return each([&](unsigned vector) { return CreateAnd(first[vector], second[vector]); });
}

Value* LaneBuilder::bitsOf(Value* mask) {
  return CreateBitCast(toTruths(mask), getIntNTy(form_.lanes()));
}

Value* LaneBuilder::any(const Vectors& mask) {
  return mask.empty() ? getTrue() : CreateIsNotNull(bitsOf(CreateOr(mask)));
}

Value* LaneBuilder::all(const Vectors& mask) {
  if (mask.empty()) return getTrue();
  return CreateICmpEQ(bitsOf(CreateAnd(mask)), getInt(APInt::getAllOnes(form_.lanes())));
}

Vectors LaneBuilder::choose(Value* condition, function_ref<Vectors()> usually,
                            function_ref<Vectors()> otherwise) {
  if (const auto* known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? usually() : otherwise();
  std::array blocks{newBlock(), newBlock()};
  BasicBlock* rest = newBlock();
  CreateCondBr(condition, blocks[0], blocks[1], MDBuilder(getContext()).createBranchWeights(7, 1));
  std::array<Vectors, 2> sides;
  for (const unsigned side : {0U, 1U}) {
    SetInsertPoint(blocks[side]);
    sides[side] = side == 0 ? usually() : otherwise();
    blocks[side] = CreateBr(rest)->getParent();
  }
  SetInsertPoint(rest);
  Vectors results;
  for (const auto& [first, second] : zip_equal(sides[0], sides[1])) {
    if (first == second) {
      results.push_back(first);
      continue;
    }
    PHINode* phi = CreatePHI(first->getType(), 2);
    phi->addIncoming(first, blocks[0]);
    phi->addIncoming(second, blocks[1]);
    results.push_back(phi);
  }
  return results;
}

Value* LaneBuilder::spill(const Vectors& vectors, std::size_t slot) {
  while (slots_.size() <= slot)
    slots_.push_back(once([&] {
      AllocaInst* memory = CreateAlloca(ArrayType::get(getInt64Ty(), form_.width()));
      memory->setAlignment(Align(4 * form_.lanes()));
      return memory;
    }));
  for (const auto& [index, vector] : enumerate(vectors))
    CreateAlignedStore(vector, CreateConstGEP1_64(vector->getType(), slots_[slot], index), Align());
  return slots_[slot];
}

Vectors LaneBuilder::eachLane(const Vectors& mask, ArrayRef<Vectors> operands, Type* result,
                              function_ref<Value*(ArrayRef<Value*>)> build) {
  for (const auto& [index, operand] : enumerate(operands)) spill(operand, index + 1);
  Value* results =
      result ? spill(Vectors(form_.vectors, Constant::getNullValue(vectorOf(result))), 0) : nullptr;
  // With a mask this is the lanes that are left, and without one it is the lane.
  Value* start = getInt64(0);
  for (const auto& [index, vector] : enumerate(mask))
    start =
        CreateOr(CreateShl(CreateZExt(bitsOf(vector), getInt64Ty()), index * form_.lanes()), start);
  BasicBlock* body = newBlock();
  BasicBlock* rest = newBlock();
  BasicBlock* before =
      CreateCondBr(mask.empty() ? getTrue() : CreateIsNotNull(start), body, rest)->getParent();

  SetInsertPoint(body);
  PHINode* cursor = CreatePHI(getInt64Ty(), 2);
  Value* lane = mask.empty() ? cursor : CreateBinaryIntrinsic(Intrinsic::cttz, cursor, getTrue());
  SmallVector<Value*> scalars;
  for (const auto& [index, operand] : enumerate(operands)) {
    Type* type = operand[0]->getType()->getScalarType();
    scalars.push_back(CreateLoad(type, CreateGEP(type, slots_[index + 1], lane)));
  }
  Value* value = build(scalars);
  if (result) CreateStore(value, CreateGEP(result, results, lane));
  Value* next = mask.empty() ? CreateAdd(cursor, getInt64(1))
                             : CreateAnd(cursor, CreateSub(cursor, getInt64(1)));
  cursor->addIncoming(start, before);
  cursor->addIncoming(next, GetInsertBlock());
  CreateCondBr(CreateICmpEQ(next, getInt64(mask.empty() ? form_.width() : 0)), rest, body);

  SetInsertPoint(rest);
  if (!result) return {};
  return each([&](unsigned vector) {
    return CreateAlignedLoad(vectorOf(result),
                             CreateConstGEP1_64(vectorOf(result), results, vector), Align());
  });
}

} // namespace kiln::translator
