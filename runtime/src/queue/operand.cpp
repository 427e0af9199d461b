#include "queue/operand.hpp"

namespace kiln::detail {

QuickVector<Operand> operandsOf(const Layout& layout) {
  using Kind = Operand::Kind;
  QuickVector<Operand> operands(layout.arguments.size());
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Argument& argument = layout.variant->arguments[index];
    Operand& operand = operands[index];
    switch (argument.kind) {
    case ArgumentKind::Memory:
      if (const Block& block = layout.blocks[layout.arguments[index].block];
          block.kind == Block::Kind::Local) {
        operand = {.kind = Kind::LocalSize, .word = std::int64_t(block.size)};
      } else {
        operand = {.kind = Kind::Array, .size = block.size};
        if (block.kind == Block::Kind::Buffer) operand.buffer = &BufferStorage::of(block.buffer);
      }
      break;
    case ArgumentKind::GroupMemory:
      operand = {.kind = Kind::LocalSize, .word = std::int64_t(layout.groupMemorySize)};
      break;
    case ArgumentKind::GroupScratch: operand.kind = Kind::LocalSize; break;
    case ArgumentKind::Report: operand.kind = Kind::Array; break;
    default:
      operand = {argument.kind == ArgumentKind::GlobalOffset ? Kind::Offset
                 : argument.kind == ArgumentKind::Pass       ? Kind::Pass
                                                             : Kind::Scalar,
                 std::uint8_t(argument.index), argument.size, layout.scalarAt(index)};
    }
  }
  return operands;
}

void setPass(std::span<Operand> operands, int pass) {
  for (Operand& operand : operands) {
    if (operand.kind == Operand::Kind::Pass) operand.word = pass;
  }
}

} // namespace kiln::detail
