//   @t = constant { i16, ptr } { 258, @other + 4 }
//
//   bytes:    02 01 00 00 00 00 00 00  00 00 00 00 00 00 00 00
//   pointers: at position 8, @other with offset 4
#include "analysis/constant_data.hpp"

#include "model/refusal.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Operator.h>

namespace kiln::translator {
namespace {

using namespace llvm;

void putBits(const APInt& bits, std::uint64_t position, ConstantData& data) {
  const APInt whole = bits.zext(alignTo(bits.getBitWidth(), 8));
  for (unsigned bit = 0; bit < whole.getBitWidth(); bit += 8)
    data.bytes[position + bit / 8] = static_cast<char>(whole.extractBitsAsZExtValue(8, bit));
}

void put(Constant& constant, std::uint64_t position, const DataLayout& layout, ConstantData& data) {
  if (constant.isNullValue() || isa<UndefValue>(constant)) return;
  if (const auto* integer = dyn_cast<ConstantInt>(&constant))
    return putBits(integer->getValue(), position, data);
  if (const auto* real = dyn_cast<ConstantFP>(&constant))
    return putBits(real->getValue().bitcastToAPInt(), position, data);
  if (const auto* sequence = dyn_cast<ConstantDataSequential>(&constant)) {
    llvm::copy(sequence->getRawDataValues(), &data.bytes[position]);
  } else if (isa<ConstantAggregate>(constant)) {
    auto* record = dyn_cast<StructType>(constant.getType());
    for (const Use& part : constant.operands()) {
      const unsigned index = part.getOperandNo();
      put(*cast<Constant>(part),
          position + (record ? layout.getStructLayout(record)->getElementOffset(index)
                             : index * layout.getTypeAllocSize(part->getType())),
          layout, data);
    }
  } else if (const unsigned opcode = Operator::getOpcode(&constant);
             opcode == Instruction::PtrToInt || opcode == Instruction::IntToPtr) {
    put(*cast<Constant>(constant.getOperand(0)), position, layout, data);
  } else {
    APInt offset(64, 0);
    auto* target =
        dyn_cast<GlobalValue>(constant.stripAndAccumulateConstantOffsets(layout, offset, true));
    if (!target) throw unexpected(constant);
    data.pointers.push_back({position, target, offset.getSExtValue()});
  }
}

} // namespace

ConstantData ConstantData::of(GlobalVariable& global) {
  const DataLayout& layout = global.getDataLayout();
  ConstantData data{std::string(layout.getTypeAllocSize(global.getValueType()), '\0'), {}};
  put(*global.getInitializer(), 0, layout, data);
  return data;
}

} // namespace kiln::translator
