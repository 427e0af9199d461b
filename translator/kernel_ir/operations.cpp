#include "kernel_ir/operations.hpp"

#include "model/ir.hpp"
#include "model/refusal.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using ir::Op;

constexpr auto opcodes = std::to_array<std::pair<unsigned, Op>>({
    {Instruction::Add, Op::Add},
    {Instruction::Sub, Op::Subtract},
    {Instruction::Mul, Op::Multiply},
    {Instruction::SDiv, Op::SignedDivide},
    {Instruction::UDiv, Op::UnsignedDivide},
    {Instruction::SRem, Op::SignedRemainder},
    {Instruction::URem, Op::UnsignedRemainder},
    {Instruction::Shl, Op::ShiftLeft},
    {Instruction::AShr, Op::SignedShiftRight},
    {Instruction::LShr, Op::UnsignedShiftRight},
    {Instruction::And, Op::BitAnd},
    {Instruction::Or, Op::BitOr},
    {Instruction::Xor, Op::BitXor},
    {Instruction::FAdd, Op::RealAdd},
    {Instruction::FSub, Op::RealSubtract},
    {Instruction::FMul, Op::RealMultiply},
    {Instruction::FDiv, Op::RealDivide},
    {Instruction::FNeg, Op::RealNegate},
    {Instruction::SExt, Op::SignExtend},
    {Instruction::ZExt, Op::ZeroExtend},
    {Instruction::Trunc, Op::Truncate},
    {Instruction::SIToFP, Op::SignedToReal},
    {Instruction::UIToFP, Op::UnsignedToReal},
    {Instruction::FPToSI, Op::RealToSigned},
    {Instruction::FPToUI, Op::RealToUnsigned},
    {Instruction::FPExt, Op::RealToReal},
    {Instruction::FPTrunc, Op::RealToReal},
    {Instruction::BitCast, Op::Bitcast},
});

constexpr auto updates = std::to_array<std::pair<AtomicRMWInst::BinOp, Op>>({
    {AtomicRMWInst::Add, Op::AtomicAdd},
    {AtomicRMWInst::Sub, Op::AtomicSubtract},
    {AtomicRMWInst::And, Op::AtomicAnd},
    {AtomicRMWInst::Or, Op::AtomicOr},
    {AtomicRMWInst::Xor, Op::AtomicXor},
    {AtomicRMWInst::Min, Op::AtomicSignedMin},
    {AtomicRMWInst::Max, Op::AtomicSignedMax},
    {AtomicRMWInst::UMin, Op::AtomicUnsignedMin},
    {AtomicRMWInst::UMax, Op::AtomicUnsignedMax},
    {AtomicRMWInst::Xchg, Op::AtomicExchange},
    {AtomicRMWInst::FAdd, Op::AtomicRealAdd},
});

// The IR lists the comparisons of reals in LLVM's order.
constexpr int predicateDistance = int(Op::OrderedEqual) - CmpInst::FCMP_OEQ;
static_assert(int(Op::UnorderedNotEqual) - CmpInst::FCMP_UNE == predicateDistance);

template <class Table, class Key>
std::optional<Op> opIn(const Table& table, Key key) {
  const auto found = find_if(table, [&](const auto& row) { return row.first == key; });
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

template <class Table>
auto keyIn(const Table& table, Op op) {
  const auto found = find_if(table, [&](const auto& row) { return row.second == op; });
  return found != table.end() ? std::optional(found->first) : std::nullopt;
}

std::optional<Op> opOf(const Instruction& instruction) {
  if (const std::optional<OpenClCall> callee = asOpenClCall(instruction))
    return ir::findOperation(callee->name);
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return opIn(updates, update->getOperation());
  if (const auto* compare = dyn_cast<FCmpInst>(&instruction)) {
    const auto op = Op(compare->getPredicate() + predicateDistance);
    return predicateOf(op) ? std::optional(op) : std::nullopt;
  }
  if (isa<TruncInst>(instruction) && instruction.getType()->isIntegerTy(1)) return Op::LowBit;
  switch (instruction.getOpcode()) {
  case Instruction::Load: return Op::Load;
  case Instruction::Store: return Op::Store;
  case Instruction::AtomicCmpXchg: return Op::AtomicCompareExchange;
  case Instruction::Select: return Op::Select;
  default: return opIn(opcodes, instruction.getOpcode());
  }
}

} // namespace

ir::Type typeOf(const Type& type) {
  if (type.isFloatTy()) return ir::Type::F32;
  if (type.isDoubleTy()) return ir::Type::F64;
  if (type.isPointerTy()) return ir::Type::I64;
  switch (type.isIntegerTy() ? type.getIntegerBitWidth() : 0) {
  case 1: return ir::Type::Bool;
  case 8: return ir::Type::I8;
  case 16: return ir::Type::I16;
  case 32: return ir::Type::I32;
  case 64: return ir::Type::I64;
  default: return ir::Type::Void;
  }
}

ir::Space spaceOf(Space space) {
  switch (space) {
  case Space::Private: return ir::Space::Private;
  case Space::Table: return ir::Space::Table;
  case Space::Global: return ir::Space::Global;
  case Space::ConstantView: return ir::Space::Constant;
  case Space::GroupFlag:
  case Space::Local:
  case Space::GroupScratch: break;
  }
  return ir::Space::Local;
}

ir::Instruction operationOf(const Instruction& instruction) {
  const std::optional<Op> op = opOf(instruction);
  if (!op) throw unexpected(instruction);
  const std::optional<Access> access = asAccess(const_cast<Instruction&>(instruction));
  ir::Instruction made{*op, typeOf(access ? *access->type : *instruction.getType())};
  if (isa<CallInst>(instruction) && !made.operation().signature.immediate.empty())
    made.number = cast<ConstantInt>(instruction.getOperand(0))->getSExtValue();
  if (is_contained({Op::Add, Op::Subtract, Op::Multiply, Op::ShiftLeft}, *op) &&
      instruction.hasNoSignedWrap())
    made.flags = ir::Instruction::noWrap;
  if (*op == Op::Fma && instruction.hasAllowContract()) made.flags = ir::Instruction::maySplit;
  return made;
}

std::optional<unsigned> opcodeOf(Op op) { return keyIn(opcodes, op); }

std::optional<CmpInst::Predicate> predicateOf(Op op) {
  if (op < Op::OrderedEqual || op > Op::UnorderedNotEqual) return std::nullopt;
  return CmpInst::Predicate(int(op) - predicateDistance);
}

AtomicRMWInst::BinOp updateOf(Op op) {
  if (const std::optional<AtomicRMWInst::BinOp> update = keyIn(updates, op)) return *update;
  throw ir::InvalidKernel("an operation is not an atomic update");
}

} // namespace kiln::translator
