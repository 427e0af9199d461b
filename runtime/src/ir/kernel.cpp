#include "ir/kernel.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail::ir {

Range Range::of(Type type) {
  const std::int64_t most = INT64_MAX >> (64 - 8 * std::clamp<std::int64_t>(sizeOf(type), 1, 8));
  return {-most - 1, most};
}

Kernel::Kernel(Interface interface)
    : Interface(std::move(interface)),
      code_{{Op::Constant, Type::Bool, {}, 0}, {Op::Constant, Type::Bool, {}, 1}} {}

Ref Kernel::append(Instruction instruction) {
  instruction.parent = openRegion();
  instruction.end = none;
  if (instruction.closesRegion()) {
    if (instruction.parent == none) throw InvalidKernel("a region is closed that is not open");
    (*this)[instruction.parent].end = size();
  }
  code_.push_back(std::move(instruction));
  return size() - 1;
}

Ref Kernel::openRegion() const {
  const Instruction& last = code_.back();
  if (last.opensRegion()) return size() - 1;
  return last.closesRegion() ? (*this)[last.parent].parent : last.parent;
}

Refs Kernel::childrenOf(Ref region, Op op) const {
  Refs found;
  for (Ref ref = region + 1; ref <= (*this)[region].end; ++ref) {
    if ((*this)[ref].op == op) found.push_back(ref);
    if ((*this)[ref].opensRegion()) ref = (*this)[ref].end;
  }
  return found;
}

bool Kernel::contains(Op op) const {
  return std::ranges::find(code_, op, &Instruction::op) != code_.end();
}

Range Kernel::rangeOf(Ref value) const {
  const Instruction& instruction = (*this)[value];
  const std::optional<Range>& declared = instruction.op == Op::Argument
                                             ? parameters[std::size_t(instruction.number)].range
                                             : instruction.range;
  return declared ? *declared : Range::of(instruction.type);
}

std::optional<std::int64_t> Kernel::constantAt(Ref value) const {
  if (value == none || (*this)[value].op != Op::Constant) return std::nullopt;
  return (*this)[value].number;
}

bool Kernel::isPure(const Instruction& instruction) const {
  const Effect effect = instruction.operation().effect;
  return effect == Effect::None || effect == Effect::MayTrap ||
         (effect == Effect::Reads && !arrayOf(instruction).isWritten);
}

std::optional<std::int64_t> Kernel::powerOfTwoDivisor(const Instruction& instruction) const {
  const bool isShift =
      instruction.op == Op::SignedShiftRight || instruction.op == Op::UnsignedShiftRight;
  if (!isShift && instruction.op != Op::BitAnd) return std::nullopt;
  const std::optional<std::int64_t> known = constantAt(instruction.operand(1));
  if (!known || *known < 0) return std::nullopt;
  const auto number = std::uint64_t(*known);
  if (!isShift && (number == 0 || !std::has_single_bit(number + 1))) return std::nullopt;
  const std::int64_t bits = isShift ? *known : std::countr_one(number);
  // The divisor must be a positive number of the type.
  if (bits >= 8 * sizeOf(instruction.type) - 1) return std::nullopt;
  return std::int64_t{1} << bits;
}

bool Kernel::isArithmetic(const Instruction& instruction) const {
  const Family family = instruction.operation().family;
  return family == Family::Linear || family == Family::Arithmetic ||
         powerOfTwoDivisor(instruction).has_value();
}

} // namespace kiln::detail::ir
