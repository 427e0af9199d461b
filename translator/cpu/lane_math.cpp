#include "cpu/lane_math.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/VectorUtils.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::SimdCall;
using Names = std::initializer_list<StringRef>;

constexpr std::array inVectorLibrary{"acos", "acosh", "asin",  "asinh", "atan",  "atan2", "atanh",
                                     "cbrt", "cos",   "cosh",  "erf",   "erfc",  "exp",   "exp10",
                                     "exp2", "expm1", "hypot", "log",   "log10", "log1p", "log2",
                                     "pow",  "sin",   "sinh",  "tan",   "tanh"};
/// libmvec errs by nearly 3 and 4 ULP in these, where OpenCL allows 2 and 3.
constexpr std::array tooRoughInFloat{"cbrt", "log"};
constexpr std::array inScalarLibrary{"fdim", "fmod",      "ilogb", "ldexp",     "lgamma",
                                     "logb", "nextafter", "pown",  "remainder", "tgamma"};
/// These are instructions where `Processor::rounds`.
constexpr std::array roundings{"ceil", "floor", "fma", "rint", "round", "trunc"};

Intrinsic::ID intrinsicFor(StringRef name) {
  return StringSwitch<Intrinsic::ID>(name)
      .Case("ceil", Intrinsic::ceil)
      .Case("copysign", Intrinsic::copysign)
      .Case("fabs", Intrinsic::fabs)
      .Case("floor", Intrinsic::floor)
      .Case("fma", Intrinsic::fma)
      .Case("fmax", Intrinsic::maxnum)
      .Case("fmin", Intrinsic::minnum)
      .Case("popcount", Intrinsic::ctpop)
      .Case("rint", Intrinsic::rint)
      .Case("round", Intrinsic::round)
      .Case("sqrt", Intrinsic::sqrt)
      .Case("trunc", Intrinsic::trunc)
      .Default(Intrinsic::not_intrinsic);
}

FPClassTest classesFor(StringRef name) {
  return StringSwitch<FPClassTest>(name)
      .Case("isnan", fcNan)
      .Case("isinf", fcInf)
      .Case("isfinite", fcFinite)
      .Case("isnormal", fcNormal)
      .Default(fcNone);
}

StringRef builtinOf(const Instruction& instruction) {
  const std::optional<OpenClCall> callee = asOpenClCall(instruction);
  return callee ? callee->name : "";
}

bool maySplit(const Instruction& instruction) {
  return builtinOf(instruction) == "fma" && instruction.hasAllowContract();
}

bool needsScalarCall(const LaneBuilder& builder, const Instruction& instruction) {
  const BlockForm& form = builder.form();
  if (callsLibrary(instruction))
    return callsScalarLibrary(instruction) || form.kind == BlockKind::Scalar ||
           form.processor->vectorAbi == 0;
  return !form.processor->rounds && !maySplit(instruction) &&
         is_contained(roundings, builtinOf(instruction));
}

std::string cName(const Instruction& call) {
  return builtinOf(call).str() + (call.getOperand(0)->getType()->isFloatTy() ? "f" : "");
}

Value* callScalar(LaneBuilder& builder, const Instruction& call, ArrayRef<Value*> operands) {
  if (builtinOf(call) != "pown") return builder.callImport(cName(call), call.getType(), operands);
  Type* wide = builder.getDoubleTy();
  return builder.CreateFPTrunc(builder.callImport("pow", wide,
                                                  {builder.CreateFPExt(operands[0], wide),
                                                   builder.CreateSIToFP(operands[1], wide)}),
                               call.getType());
}

/// By the x86-64 vector ABI's names. A vector of doubles fills two registers.
Value* callVector(LaneBuilder& builder, const Instruction& call, ArrayRef<Value*> operands) {
  const bool isDouble =
      call.getType()->isDoubleTy() || is_contained(tooRoughInFloat, builtinOf(call));
  const unsigned parts = isDouble ? 2 : 1;
  const unsigned lanes = builder.form().lanes() / parts;
  Type* type = FixedVectorType::get(isDouble ? builder.getDoubleTy() : builder.getFloatTy(), lanes);
  const std::string name = std::string("_ZGV") + builder.form().processor->vectorAbi + "N" +
                           std::to_string(lanes) + std::string(operands.size(), 'v') + "_" +
                           builtinOf(call).str() + (isDouble ? "" : "f");
  SmallVector<Value*> results;
  for (unsigned part = 0; part < parts; ++part) {
    SmallVector<Value*> arguments;
    for (Value* operand : operands)
      arguments.push_back(builder.CreateFPExt(
          builder.CreateShuffleVector(operand, createSequentialMask(part * lanes, lanes, 0)),
          type));
    results.push_back(builder.CreateFPTrunc(builder.callImport(name, type, arguments),
                                            type->getWithNewType(call.getType())));
  }
  return parts == 1 ? results[0] : concatenateVectors(builder, results);
}

Value* inlineBuiltin(LaneBuilder& builder, const Instruction& call, ArrayRef<Value*> operands) {
  const StringRef name = builtinOf(call);
  Value* first = operands[0];
  Type* type = first->getType();
  if (maySplit(call) && !builder.form().processor->rounds)
    return builder.CreateFAdd(builder.CreateFMul(first, operands[1]), operands[2]);
  if (const Intrinsic::ID intrinsic = intrinsicFor(name))
    return builder.CreateIntrinsic(intrinsic, type, operands);
  if (const FPClassTest classes = classesFor(name))
    return builder.CreateZExt(builder.createIsFPClass(first, classes),
                              type->getWithNewType(call.getType()));
  if (name == "rsqrt")
    return builder.CreateFDiv(ConstantFP::get(type, 1),
                              builder.CreateUnaryIntrinsic(Intrinsic::sqrt, first));
  if (name == "clz")
    return builder.CreateBinaryIntrinsic(Intrinsic::ctlz, first, builder.getFalse());
  if (name == "rotate")
    return builder.CreateIntrinsic(Intrinsic::fshl, type, {first, first, operands[1]});
  const unsigned bits = type->getScalarSizeInBits();
  Type* wide = type->getWithNewBitWidth(2 * bits);
  Value* product =
      builder.CreateMul(builder.CreateZExt(first, wide), builder.CreateZExt(operands[1], wide));
  return builder.CreateTrunc(builder.CreateLShr(product, bits), type);
}

/// On scalars or on vectors, with truths as single bits. The original's flags are left out, as they
/// do not hold for idle lanes.
Value* inlineForm(LaneBuilder& builder, const Instruction& instruction, ArrayRef<Value*> operands) {
  Value* first = operands[0];
  if (isa<CallInst>(instruction)) return inlineBuiltin(builder, instruction, operands);
  if (const auto* compare = dyn_cast<CmpInst>(&instruction))
    return builder.CreateCmp(compare->getPredicate(), first, operands[1]);
  if (instruction.getOpcode() == Instruction::FNeg) return builder.CreateFNeg(first);
  Value* result =
      instruction.isCast()
          ? builder.CreateCast(cast<CastInst>(instruction).getOpcode(), first,
                               first->getType()->getWithNewType(instruction.getType()))
          : builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), first, operands[1]);
  const bool mayBePoison = instruction.isShift() || isa<FPToSIInst, FPToUIInst>(instruction);
  return mayBePoison ? builder.CreateFreeze(result) : result;
}

} // namespace

bool canCompute(const Instruction& instruction) {
  if (instruction.isCast()) return !isa<PtrToIntInst, IntToPtrInst>(instruction);
  if (instruction.isBinaryOp())
    return !instruction.isIntDivRem() && instruction.getOpcode() != Instruction::FRem;
  if (isa<CmpInst, UnaryOperator>(instruction)) return true;
  const StringRef name = builtinOf(instruction);
  if (name == "mul_hi") return asOpenClCall(instruction)->sign == Sign::Unsigned;
  return callsLibrary(instruction) || intrinsicFor(name) != Intrinsic::not_intrinsic ||
         classesFor(name) != fcNone || is_contained(Names{"rsqrt", "clz", "rotate"}, name);
}

bool callsLibrary(const Instruction& instruction) {
  return callsScalarLibrary(instruction) || is_contained(inVectorLibrary, builtinOf(instruction));
}

bool callsScalarLibrary(const Instruction& instruction) {
  return is_contained(inScalarLibrary, builtinOf(instruction));
}

Value* compute(LaneBuilder& builder, const Instruction& instruction, ArrayRef<Value*> operands) {
  if (needsScalarCall(builder, instruction)) return callScalar(builder, instruction, operands);
  if (!callsLibrary(instruction)) return inlineForm(builder, instruction, operands);
  // A value that is uniform in one routine may not be in another, and both must round alike.
  const SmallVector<Value*> vectors(
      map_range(operands, [&](Value* operand) { return builder.splat(operand); }));
  return builder.CreateExtractElement(callVector(builder, instruction, vectors), std::uint64_t{0});
}

Vectors compute(LaneBuilder& builder, const Instruction& instruction, ArrayRef<Vectors> operands,
                const Vectors& mask) {
  if (needsScalarCall(builder, instruction))
    return builder.eachLane(mask, operands, instruction.getType(), [&](ArrayRef<Value*> scalars) {
      return callScalar(builder, instruction, scalars);
    });
  const bool isCall = callsLibrary(instruction);
  return builder.each([&](unsigned vector) {
    SmallVector<Value*> arguments;
    for (const auto& [operand, original] : zip(operands, instruction.operand_values())) {
      Value* value = operand[vector];
      if (original->getType()->isIntegerTy(1)) value = builder.toTruths(value);
      // The library has a slow path for unusual arguments, which idle lanes may well hold.
      if (isCall && !mask.empty())
        value = builder.CreateSelect(builder.toTruths(mask[vector]), value,
                                     ConstantFP::get(value->getType(), 1));
      arguments.push_back(value);
    }
    if (isCall) return callVector(builder, instruction, arguments);
    Value* result = inlineForm(builder, instruction, arguments);
    return instruction.getType()->isIntegerTy(1) ? builder.toMask(result) : result;
  });
}

bool concernsShuffles(const Value& value) {
  const std::optional<OpenClCall> callee = asOpenClCall(value);
  return callee && (callee->name == hasShufflesHelper || callee->name == shuffleHelper);
}

std::optional<std::size_t> groupQueryOf(const Value& value) {
  const std::optional<OpenClCall> callee = asOpenClCall(value);
  if (!callee) return std::nullopt;
  const auto first = StringSwitch<std::optional<std::size_t>>(callee->name)
                         .Case("get_group_id", offsetof(SimdCall, group))
                         .Case("get_local_size", offsetof(SimdCall, localSize))
                         .Case("get_num_groups", offsetof(SimdCall, groupCount))
                         .Default(std::nullopt);
  if (!first) return std::nullopt;
  const auto* dim = cast<ConstantInt>(cast<CallInst>(value).getArgOperand(0));
  return *first + sizeof(std::int64_t) * dim->getZExtValue();
}

} // namespace kiln::translator
