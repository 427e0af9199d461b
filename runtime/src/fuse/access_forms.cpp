#include "fuse/access_forms.hpp"

#include "ir/analysis/ranges.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::detail::ir {

namespace {

constexpr std::int64_t farthest = Spread::farthest;
/// Any value at all, even beyond its own ends.
constexpr Spread unknown{-farthest, {}, 1, 2 * farthest};

bool isKnown(const Spread& value) {
  return value.span < unknown.span && value.first > -farthest && value.first < farthest;
}

Spread anyOf(Type type) {
  if (type == Type::Bool) return {0, {}, 1, 1};
  if (!isInteger(type) || type == Type::I64) return unknown;
  const Range range = Range::of(type);
  return {range.least, {}, 1, range.most - range.least};
}

Spread uniform(Type type, std::int64_t number) {
  const std::int64_t spareBits = 64 - 8 * sizeOf(type);
  return {type == Type::Bool ? number & 1 : number << spareBits >> spareBits};
}

Bounds boundsOf(const Spread& value, const Box& size) {
  Bounds bounds{value.first, WideInt{value.first} + value.span};
  for (std::size_t dim = 0; dim < 3; ++dim)
    (value.strides[dim] < 0 ? bounds.least : bounds.most) +=
        WideInt{value.strides[dim]} * (size[dim] - 1);
  return bounds;
}

/// The value if it cannot have wrapped round in the type.
Spread fitted(const Spread& value, Type type, const Box& size) {
  if (value.isUniform()) return uniform(type, value.first);
  const Bounds bounds = boundsOf(value, size);
  const std::int64_t most = std::min(INT64_MAX >> (64 - 8 * sizeOf(type)), farthest - 2);
  return bounds.isWithin({-most - 1, most}) ? value : anyOf(type);
}

Spread sum(const Spread& left, const Spread& right) {
  if (left.isUniform() && right.isUniform()) return {wrappedSum(left.first, right.first)};
  if (!isKnown(left) || !isKnown(right)) return unknown;
  Spread total{
      left.first + right.first, {}, std::gcd(left.step, right.step), left.span + right.span};
  std::ranges::transform(left.strides, right.strides, total.strides.begin(), std::plus());
  return total;
}

Spread product(const Spread& left, const Spread& right) {
  if (!right.isUniform()) return left.isUniform() ? product(right, left) : unknown;
  if (left.isUniform()) return {wrappedProduct(left.first, right.first)};
  bool fits = isKnown(left);
  const auto scaled = [&](std::int64_t part) {
    const WideInt result = WideInt{part} * right.first;
    fits = fits && result > -farthest && result < farthest;
    return fits ? std::int64_t(result) : 0;
  };
  Spread result{scaled(right.first < 0 ? left.first + left.span : left.first),
                {},
                std::abs(scaled(left.step)),
                std::abs(scaled(left.span))};
  std::ranges::transform(left.strides, result.strides.begin(), scaled);
  return fits ? result : unknown;
}

std::uint64_t bitsOf(std::int64_t value, Type type) {
  return std::uint64_t(value) & (UINT64_MAX >> (64 - 8 * sizeOf(type)));
}

/// For an operation of two uniform operands of this type.
std::optional<std::int64_t> fold(Op op, Type type, std::int64_t left, std::int64_t right) {
  const bool isShift = right >= 0 && right < 8 * sizeOf(type);
  const auto first = [&] { return bitsOf(left, type); };
  switch (op) {
  case Op::Equal: return left == right;
  case Op::SignedLess: return left < right;
  case Op::UnsignedLess: return first() < bitsOf(right, type);
  case Op::BitAnd: return left & right;
  case Op::BitOr: return left | right;
  case Op::BitXor: return left ^ right;
  default: break;
  }
  if (isShift && op == Op::ShiftLeft) return first() << right;
  if (isShift && op == Op::SignedShiftRight) return left >> right;
  if (isShift && op == Op::UnsignedShiftRight) return first() >> right;
  if (right <= 0) return std::nullopt;
  switch (op) {
  case Op::SignedDivide: return left / right;
  case Op::SignedRemainder: return left % right;
  case Op::UnsignedDivide: return first() / std::uint64_t(right);
  case Op::UnsignedRemainder: return first() % std::uint64_t(right);
  default: return std::nullopt;
  }
}

Spread idIn(std::size_t dim, const Box& size) {
  Spread id;
  id.strides[dim] = size[dim] > 1 ? 1 : 0;
  return id;
}

/// The operands that `valueOf` reads.
Refs inputsOf(const Kernel& kernel, const Instruction& each) {
  if (each.op == Op::StandIn) return {each.operand(1), each.operand(2)};
  if (each.op == Op::Iteration) {
    const Ref count = kernel[each.parent].operand(1);
    return count != none ? Refs{count} : Refs();
  }
  const Family family = each.operation().family;
  const bool isFollowed =
      family == Family::Linear || family == Family::Arithmetic || family == Family::Compute;
  const bool hasReals = isReal(each.type) || std::ranges::any_of(each.operands, [&](Ref used) {
                          return isReal(kernel[used].type);
                        });
  return isFollowed && !hasReals ? each.operands : Refs();
}

bool passesExitTest(const Kernel& kernel, Ref mask, Ref loop) {
  for (; mask != loop; mask = kernel[mask].operand(0)) {
    if (kernel[mask].op != Op::And && kernel[mask].op != Op::Loop) return false;
    if (kernel[mask].op != Op::And) continue;
    const Instruction& test = kernel[kernel[mask].operand(1)];
    if (test.op == Op::ExitTest && test.parent == loop) return true;
  }
  return false;
}

} // namespace

Spread Spread::flattened(const Box& size) const {
  const Bounds bounds = boundsOf(*this, size);
  return {std::int64_t(bounds.least),
          {},
          std::gcd(std::gcd(step, strides[0]), std::gcd(strides[1], strides[2])),
          std::int64_t(bounds.most - bounds.least)};
}

Spread Spread::joinedWith(const Spread& other, const Box& size) const {
  if (!isKnown(*this) || !isKnown(other)) return unknown;
  if (!isParallelTo(other)) return flattened(size).joinedWith(other.flattened(size), size);
  const std::int64_t least = std::min(first, other.first);
  return {least, strides, std::gcd(std::gcd(step, other.step), first - other.first),
          std::max(first + span, other.first + other.span) - least};
}

AccessAnalysis::AccessAnalysis(const Kernel& kernel, std::int32_t report)
    : kernel_(kernel), standsIn_(kernel.contains(Op::StandIn)),
      arguments_(kernel.parameters.size()), values_(std::size_t(kernel.size())) {
  std::vector<bool> isNeeded(std::size_t(kernel.size()));
  for (Ref ref = kernel.size() - 1; ref >= 0; --ref) {
    const Instruction& each = kernel[ref];
    if (isNeeded[std::size_t(ref)] || each.op == Op::StandIn) {
      slice_.push_back(ref);
      for (const Ref used : inputsOf(kernel, each)) isNeeded[std::size_t(used)] = true;
    }
    if (!each.isAccess()) continue;
    const Array& array = kernel.arrayOf(each);
    if (array.parameter < 0 || array.parameter == report || array.space == Space::Local) continue;
    isNeeded[std::size_t(each.operand(0))] = true;
    const Instruction& guard = kernel[each.parent];
    for (Ref loop = guard.parent; loop != none; loop = kernel[loop].parent) {
      if (!passesExitTest(kernel, guard.operand(0), loop)) testedLate_.push_back(loop);
    }
    const Access access{
        {array.parameter, each.op != Op::Load, sizeOf(each.type)}, each.operand(0), each.number};
    const auto same = std::ranges::find_if(accesses_, [&](const Access& other) {
      return other.form.parameter == array.parameter && other.form.width == access.form.width &&
             other.address == access.address && other.offset == access.offset;
    });
    if (same == accesses_.end()) {
      accesses_.push_back(access);
    } else {
      same->form.isWritten |= access.form.isWritten;
    }
  }
  std::ranges::reverse(slice_);
  for (const Ref ref : slice_) {
    if (kernel[ref].op == Op::Argument) inputs_.push_back(std::size_t(kernel[ref].number));
  }
}

bool AccessAnalysis::evaluate(std::span<const std::int64_t> arguments, const Box& size,
                              std::vector<AccessForm>& forms) {
  const auto isSame = [&](std::size_t input) {
    return arguments_[input].first == arguments[input];
  };
  if (evaluatedSize_ != size || !std::ranges::all_of(inputs_, isSame)) {
    evaluatedSize_.reset();
    for (const std::size_t input : inputs_) arguments_[input] = {arguments[input]};
    if (!evaluateAfresh(size)) return false;
    evaluatedSize_ = size;
  }
  for (const Access& access : accesses_) forms.push_back(access.form);
  return true;
}

void AccessAnalysis::evaluate(std::span<const Spread> arguments, const Box& size,
                              std::vector<AccessForm>& forms) {
  evaluatedSize_.reset();
  std::ranges::copy(arguments, arguments_.begin());
  const bool isKnown = evaluateAfresh(size);
  for (const Access& access : accesses_)
    forms.emplace_back(access.form).offsets = isKnown ? access.form.offsets : unknown;
}

bool AccessAnalysis::evaluateAfresh(const Box& size) {
  Box stoodFor{1, 1, 1};
  for (const Ref ref : slice_) {
    const Instruction& each = kernel_[ref];
    values_[std::size_t(ref)] = valueOf(each, size);
    if (each.op != Op::StandIn) continue;
    const Spread& count = values_[std::size_t(each.operand(2))];
    if (!count.isUniform() || !values_[std::size_t(each.operand(1))].isUniform()) return false;
    stoodFor[std::size_t(each.number)] = count.first;
  }
  for (Access& access : accesses_) {
    const Spread offsets =
        fitted(sum(values_[std::size_t(access.address)], {access.offset}), Type::I64, size);
    access.form.offsets = isKnown(offsets) ? offsets : unknown;
  }
  return !standsIn_ || stoodFor == size;
}

/// Only the iterations in which memory is accessed count.
Spread AccessAnalysis::iterationOf(Ref loop, const Box& size) const {
  const Ref count = kernel_[loop].operand(1);
  if (count == none || !isKnown(values_[std::size_t(count)])) return unknown;
  const Bounds repeats = boundsOf(values_[std::size_t(count)], size);
  if (repeats.least < 0) return unknown;
  const std::int64_t last =
      std::int64_t(repeats.most) - (std::ranges::count(testedLate_, loop) != 0 ? 0 : 1);
  return last > 0 ? Spread{0, {}, 1, last} : Spread{};
}

Spread AccessAnalysis::valueOf(const Instruction& each, const Box& size) const {
  const auto of = [&](std::size_t index) -> const Spread& {
    return values_[std::size_t(each.operands[index])];
  };
  const auto fit = [&](const Spread& value) { return fitted(value, each.type, size); };
  if (!isInteger(each.type) && each.type != Type::Bool) return unknown;
  switch (each.op) {
  case Op::Constant: return {each.number};
  case Op::Argument: return arguments_[std::size_t(each.number)];
  case Op::GlobalId: return standsIn_ ? unknown : fit(idIn(std::size_t(each.number), size));
  case Op::StandIn: return fit(sum(of(1), idIn(std::size_t(each.number), size)));
  case Op::Iteration: return fit(iterationOf(each.parent, size));
  case Op::Add: return fit(sum(of(0), of(1)));
  case Op::Subtract: return fit(sum(of(0), product(of(1), {-1})));
  case Op::Multiply: return fit(product(of(0), of(1)));
  case Op::MultiplyAdd: return fit(sum(product(of(0), of(1)), of(2)));
  case Op::Induction: return fit(sum(of(0), product(of(1), of(2))));
  case Op::SignExtend:
  case Op::Truncate:
  case Op::Conceal: return fit(of(0));
  case Op::ZeroExtend: {
    if (boundsOf(of(0), size).least >= 0) return of(0);
    const Type from = kernel_[each.operand(0)].type;
    return of(0).isUniform() ? Spread{std::int64_t(bitsOf(of(0).first, from))}
                             : Spread{0, {}, 1, std::int64_t(bitsOf(-1, from))};
  }
  case Op::Not: return of(0).isUniform() ? Spread{1 - of(0).first} : anyOf(Type::Bool);
  case Op::Select:
    if (of(0).isUniform()) return of(of(0).first != 0 ? 1 : 2);
    return each.type == Type::Bool ? anyOf(Type::Bool) : fit(of(1).joinedWith(of(2), size));
  default: break;
  }
  const Family family = each.operation().family;
  if ((family != Family::Arithmetic && family != Family::Compute) || each.operands.size() != 2)
    return anyOf(each.type);
  const Type type = kernel_[each.operand(0)].type;
  if (!isInteger(type) || !of(0).isUniform() || !of(1).isUniform()) return anyOf(each.type);
  const std::optional<std::int64_t> folded = fold(each.op, type, of(0).first, of(1).first);
  return folded ? uniform(each.type, *folded) : anyOf(each.type);
}

} // namespace kiln::detail::ir
