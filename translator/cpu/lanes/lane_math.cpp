#include "cpu/lanes/lane_math.hpp"

#include "cpu/lanes/lane_logarithm.hpp"
#include "cpu/plan/library_calls.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::SimdCall;
using ir::Op;

/// These are instructions where `Processor::rounds`.
constexpr std::array roundings{Op::Ceil, Op::Floor, Op::Fma, Op::Rint, Op::Round, Op::Trunc};

constexpr auto intrinsics = std::to_array<std::pair<Op, Intrinsic::ID>>({
    {Op::Ceil, Intrinsic::ceil},
    {Op::Copysign, Intrinsic::copysign},
    {Op::Fabs, Intrinsic::fabs},
    {Op::Floor, Intrinsic::floor},
    {Op::Fma, Intrinsic::fma},
    {Op::Fmax, Intrinsic::maxnum},
    {Op::Fmin, Intrinsic::minnum},
    {Op::CountOnes, Intrinsic::ctpop},
    {Op::Rint, Intrinsic::rint},
    {Op::Round, Intrinsic::round},
    {Op::Sqrt, Intrinsic::sqrt},
    {Op::Trunc, Intrinsic::trunc},
});

bool needsScalarCall(const LaneBuilder& builder, const ir::Instruction& each) {
  const BlockForm& form = builder.form();
  if (callsLibrary(each.op))
    return callsScalarLibrary(each.op) || form.kind == BlockKind::Scalar ||
           form.processor->vectorAbi == 0;
  return !form.processor->rounds && !each.has(ir::Instruction::maySplit) &&
         is_contained(roundings, each.op);
}

std::string cName(const ir::Instruction& call, bool isDouble) {
  return std::string(call.operation().name) + (isDouble ? "" : "f");
}

Value* callScalar(LaneBuilder& builder, const ir::Instruction& call, ArrayRef<Value*> operands) {
  Type* result = builder.typeOf(call.type);
  if (call.op != Op::Pown)
    return builder.callImport(cName(call, operands[0]->getType()->isDoubleTy()), result, operands);
  Type* wide = builder.getDoubleTy();
  return builder.CreateFPTrunc(builder.callImport("pow", wide,
                                                  {builder.CreateFPExt(operands[0], wide),
                                                   builder.CreateSIToFP(operands[1], wide)}),
                               result);
}

/// By the x86-64 vector ABI's names. A vector of doubles fills two registers.
Value* callVector(LaneBuilder& builder, const ir::Instruction& call, ArrayRef<Value*> operands) {
  if (call.op == Op::Log && call.type == ir::Type::F32) return floatLogarithm(builder, operands[0]);
  // libmvec's `cbrtf` errs by nearly 3 ULP, where OpenCL allows 2.
  const bool isDouble = call.type == ir::Type::F64 || call.op == Op::Cbrt;
  const unsigned parts = isDouble ? 2 : 1;
  const unsigned lanes = builder.form().lanes() / parts;
  Type* type = FixedVectorType::get(isDouble ? builder.getDoubleTy() : builder.getFloatTy(), lanes);
  const std::string name = std::string("_ZGV") + builder.form().processor->vectorAbi + "N" +
                           std::to_string(lanes) + std::string(operands.size(), 'v') + "_" +
                           cName(call, isDouble);
  SmallVector<Value*> results;
  for (unsigned part = 0; part < parts; ++part) {
    SmallVector<Value*> arguments;
    for (Value* operand : operands)
      arguments.push_back(builder.CreateFPExt(
          builder.CreateShuffleVector(operand, createSequentialMask(part * lanes, lanes, 0)),
          type));
    results.push_back(builder.CreateFPTrunc(builder.callImport(name, type, arguments),
                                            type->getWithNewType(builder.typeOf(call.type))));
  }
  return parts == 1 ? results[0] : concatenateVectors(builder, results);
}

/// LLVM's own instruction. It gets no flags, as they would not hold in idle lanes.
Value* plainForm(LaneBuilder& builder, const ir::Instruction& each, ArrayRef<Value*> operands,
                 Type* result) {
  if (const std::optional<CmpInst::Predicate> predicate = predicateOf(each.op))
    return builder.CreateCmp(*predicate, operands[0], operands[1]);
  const std::optional<unsigned> opcode = opcodeOf(each.op);
  if (!opcode) throw lacksForm(each);
  Value* value = Instruction::isCast(*opcode)
                     ? builder.CreateCast(Instruction::CastOps(*opcode), operands[0], result)
                     : builder.CreateNAryOp(*opcode, operands);
  const bool mayBePoison =
      Instruction::isShift(*opcode) || each.op == Op::RealToSigned || each.op == Op::RealToUnsigned;
  return mayBePoison ? builder.CreateFreeze(value) : value;
}

/// On scalars or on vectors, with truths as single bits.
Value* inlineForm(LaneBuilder& builder, const ir::Instruction& each, ArrayRef<Value*> operands) {
  Value* first = operands[0];
  Type* type = first->getType();
  Type* result = type->getWithNewType(builder.typeOf(each.type));
  if (each.has(ir::Instruction::maySplit) && !builder.form().processor->rounds)
    return builder.CreateFAdd(builder.CreateFMul(first, operands[1]), operands[2]);
  for (const auto& [op, intrinsic] : intrinsics)
    if (op == each.op) return builder.CreateIntrinsic(intrinsic, type, operands);
  const auto isIn = [&](FPClassTest classes) {
    return builder.CreateZExt(builder.createIsFPClass(first, classes), result);
  };
  switch (each.op) {
  case Op::Conceal: return first;
  case Op::LowBit: return builder.CreateTrunc(first, result);
  case Op::RealToReal: return builder.CreateFPCast(first, result);
  case Op::IsNan: return isIn(fcNan);
  case Op::IsInf: return isIn(fcInf);
  case Op::IsFinite: return isIn(fcFinite);
  case Op::IsNormal: return isIn(fcNormal);
  case Op::Rsqrt:
    return builder.CreateFDiv(ConstantFP::get(type, 1),
                              builder.CreateUnaryIntrinsic(Intrinsic::sqrt, first));
  case Op::CountLeadingZeros:
    return builder.CreateBinaryIntrinsic(Intrinsic::ctlz, first, builder.getFalse());
  case Op::RotateLeft:
    return builder.CreateIntrinsic(Intrinsic::fshl, type, {first, first, operands[1]});
  case Op::MultiplyHigh: {
    const unsigned bits = type->getScalarSizeInBits();
    Type* wide = type->getWithNewBitWidth(2 * bits);
    Value* left = builder.CreateZExt(first, wide);
    return builder.CreateTrunc(
        builder.CreateLShr(builder.CreateMul(left, builder.CreateZExt(operands[1], wide)), bits),
        type);
  }
  default: return plainForm(builder, each, operands, result);
  }
}

} // namespace

Value* compute(LaneBuilder& builder, const ir::Instruction& each, ArrayRef<Value*> operands) {
  if (needsScalarCall(builder, each)) return callScalar(builder, each, operands);
  if (!callsLibrary(each.op)) return inlineForm(builder, each, operands);
  // A value that is uniform in one routine may not be in another, and both must round alike.
  const SmallVector<Value*> vectors(
      map_range(operands, [&](Value* operand) { return builder.splat(operand); }));
  return builder.CreateExtractElement(callVector(builder, each, vectors), std::uint64_t{0});
}

Vectors compute(LaneBuilder& builder, const ir::Kernel& code, const ir::Instruction& each,
                ArrayRef<Vectors> operands, const Vectors& mask) {
  if (needsScalarCall(builder, each))
    return builder.eachLane(
        mask, operands, builder.typeOf(each.type),
        [&](ArrayRef<Value*> scalars) { return callScalar(builder, each, scalars); });
  const bool isCall = callsLibrary(each.op);
  return builder.each([&](unsigned vector) {
    SmallVector<Value*> arguments;
    for (const auto& [operand, source] : zip(operands, each.operands)) {
      Value* value = operand[vector];
      if (code[source].type == ir::Type::Bool) value = builder.toTruths(value);
      // The library has a slow path for unusual arguments, which idle lanes may well hold.
      if (isCall && !mask.empty())
        value = builder.CreateSelect(builder.toTruths(mask[vector]), value,
                                     ConstantFP::get(value->getType(), 1));
      arguments.push_back(value);
    }
    if (isCall) return callVector(builder, each, arguments);
    Value* result = inlineForm(builder, each, arguments);
    return each.type == ir::Type::Bool ? builder.toMask(result) : result;
  });
}

Value* answerQuery(LaneBuilder& builder, const ir::Instruction& query) {
  const auto given = [&](std::size_t first) {
    return builder.given(builder.getInt64Ty(), first + sizeof(std::int64_t) * query.number);
  };
  switch (query.op) {
  case Op::GroupId: return given(offsetof(SimdCall, group));
  case Op::LocalSize: return given(offsetof(SimdCall, localSize));
  case Op::GroupCount: return given(offsetof(SimdCall, groupCount));
  case Op::ShuffleWidth: return builder.getInt32(0);
  default: throw lacksForm(query);
  }
}

} // namespace kiln::translator
