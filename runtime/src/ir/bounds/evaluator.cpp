#include "ir/bounds/evaluator.hpp"

#include <algorithm>
#include <cstring>

namespace kiln::detail::ir {

namespace {

/// No loop repeats so often.
constexpr std::int64_t mostIterations = std::int64_t{1} << 56;
constexpr std::int64_t largestGroup = 8192;

Affine number(std::int64_t value) { return Affine::number(Type::I64, value); }

std::int64_t keyOfQuery(Op op, std::size_t dim) {
  return -std::int64_t(op) * 3 - std::int64_t(dim);
}

/// Of the elements from one offset to another, in the table's own bytes.
Span spanOfTable(const Array& table, Type type, const Span& offsets, std::int64_t step) {
  const std::int64_t size = sizeOf(type);
  std::optional<Span> all;
  const WideInt first =
      offsets.least < 0 ? offsets.least - floorDivide(offsets.least, step) * step : offsets.least;
  for (WideInt offset = first; offset <= offsets.most && offset + size <= std::ssize(table.bytes);
       offset += step) {
    std::int64_t bits = 0;
    std::memcpy(&bits, &table.bytes[std::size_t(offset)], std::size_t(size));
    const std::int64_t value = Affine::number(type, bits).constant;
    all = all.value_or(Span{{value, value}}).joinedWith({{value, value}});
  }
  return all.value_or(Span{{0, 0}});
}

} // namespace

bool Evaluator::addReaches(Ref access, Precision precision, int mostPaths,
                           std::vector<Reach>& reaches) {
  precision_ = precision;
  path_.restart();
  do {
    if (--mostPaths < 0) return false;
    known_.clear();
    loadedWords_.clear();
    // The guards come first, so that what is not affine is worked out for the points that pass
    // them.
    assume(kernel_[kernel_[access].parent].operand(0), true);
    if (!path_.isFeasible) continue;
    if (Reach reach = reachOf(access); path_.isFeasible) reaches.push_back(std::move(reach));
  } while (path_.advance());
  return true;
}

Reach Evaluator::reachOf(Ref access) {
  const Instruction& each = kernel_[access];
  const Polynomial* sum = analysis_.polynomialOf(each.operand(0));
  Affine offset = (sum != nullptr ? sumOf(*sum) : valueOf(each.operand(0))) + each.number;
  if (const std::int32_t table = analysis_.roleOf(each.array).table; table >= 0) {
    const auto row = std::ranges::find_if(offset.terms, [&](const Term& term) {
      return term.factor == 1 && std::ranges::count(loadedWords_, std::pair(term.atom, table)) != 0;
    });
    if (row == offset.terms.end()) return {access, {Bounds::of(Type::I64), true, true}, false, {}};
    offset.terms.erase(row);
  }

  // A narrow atomic has become one on the word round it.
  Reach reach{access, path_.spanOf(offset), path_.isExact && !each.isAtomic(), {}};
  if (!reach.offsets.isWithin({-mostIterations, mostIterations})) reach.isExact = false;
  for (const auto& [variable, factor] : reach.isExact ? offset.terms : Terms()) {
    const Span& span = path_.spanOfVariable(variable);
    if (span.most > span.least)
      reach.repeats.push_back({std::abs(factor), std::int64_t(span.most - span.least + 1)});
  }
  std::ranges::sort(reach.repeats);
  if (launch_.wantsLattices) reach.lattice = latticeOf(offset, access);
  return reach;
}

std::optional<Lattice> Evaluator::latticeOf(const Affine& offset, Ref access) const {
  // So much can be added up, and taken from another's, with no fear of wrapping round.
  constexpr WideInt farthest = WideInt{1} << 52;
  const auto magnitude = [](WideInt value) { return value < 0 ? -value : value; };
  Lattice lattice{offset.constant, {}};
  WideInt total = magnitude(offset.constant);
  for (const auto& [variable, factor] : offset.terms) {
    const Span& span = path_.spanOfVariable(variable);
    if (total > farthest || !span.isWithin({-farthest, farthest})) return std::nullopt;
    total += magnitude(factor) * std::max({magnitude(span.least), span.most, WideInt{1}});
    lattice.steps.push_back(
        {factor, std::int64_t(span.least), std::int64_t(span.most), axisOf(variable, access)});
  }
  return total <= farthest ? std::optional(std::move(lattice)) : std::nullopt;
}

Axis Evaluator::axisOf(Ref variable, Ref access) const {
  const Affine alone = Affine::of(Type::I64, variable);
  const auto isKnownAs = [&](std::int64_t key) {
    return std::ranges::any_of(known_, [&](const auto& entry) {
      return entry.first == key && entry.second.isSameAs(alone);
    });
  };
  for (std::int32_t dim = 0; dim < 3; ++dim) {
    if (isKnownAs(keyOfQuery(Op::GlobalId, std::size_t(dim)))) return {Axis::Kind::Id, dim};
  }
  for (Ref region = kernel_[access].parent; region != none; region = kernel_[region].parent) {
    if (kernel_[region].isLoop() && isKnownAs(kernel_[region].end))
      return {Axis::Kind::Loop, region};
  }
  return {};
}

void Evaluator::assume(Ref mask, bool value) {
  const Instruction& each = kernel_[mask];
  if (!path_.isFeasible) return;
  if (each.op == Op::Not) return assume(each.operand(0), !value);
  if (each.op == (value ? Op::And : Op::Or)) {
    for (const Ref operand : each.operands) assume(operand, value);
  } else if (each.op == Op::Loop && value) {
    assume(each.operand(0), true);
    path_.isExact &= each.operand(1) != none;
  } else if (each.op != Op::Constant && (precision_ == Precision::WithoutTests ||
                                         (precision_ == Precision::WithoutDataTests &&
                                          analysis_.originOf(mask) == Origin::Data))) {
    path_.isExact = false;
  } else {
    const bool holds = truthOf(mask) == value;
    path_.isFeasible &= holds;
  }
}

template <class Find>
Affine Evaluator::remembered(std::int64_t key, const Find& find) {
  for (const auto& [known, form] : known_) {
    if (known == key) return form;
  }
  Affine form = find();
  return known_.emplace_back(key, std::move(form)).second;
}

bool Evaluator::truthOf(Ref test) {
  return remembered(test, [&] { return number(findTruth(test) ? 1 : 0); }).constant != 0;
}

bool Evaluator::unknownTruth() {
  path_.isExact = false;
  return path_.choose();
}

bool Evaluator::findTruth(Ref test) {
  const Instruction& each = kernel_[test];
  const auto operand = [&](std::size_t index) { return valueOf(each.operand(index)); };
  const auto holds = [&](Ref other) { return truthOf(other); };
  switch (each.op) {
  case Op::Constant: return each.number != 0;
  case Op::Not: return !holds(each.operand(0));
  case Op::And: return std::ranges::all_of(each.operands, holds);
  case Op::Or: return std::ranges::any_of(each.operands, holds);
  case Op::Select: return holds(each.operand(holds(each.operand(0)) ? 1 : 2));
  case Op::BitXor: return holds(each.operand(0)) ? !holds(each.operand(1)) : holds(each.operand(1));
  case Op::LowBit: return isNegative(divide(operand(0), number(2), true) * -1);
  case Op::Loop:
    path_.isExact &= each.operand(1) != none;
    return holds(each.operand(0)) && (each.operand(1) != none || unknownTruth());
  case Op::Result: leave(each.parent); return holds(each.operand(0));
  case Op::ExitTest: {
    const Affine iteration = iterationOf(each.parent);
    const bool repeats = isLess(iteration, valueOf(kernel_[each.parent].operand(1)));
    // A count that took a division is less precise than the test itself.
    if (!path_.isExact) assume(each.operand(0), repeats);
    return repeats;
  }
  case Op::Equal:
  case Op::SignedLess:
  case Op::UnsignedLess: {
    const Affine left = operand(0);
    const Affine right = operand(1);
    if (each.op == Op::Equal) return !isLess(left, right) && !isLess(right, left);
    if (each.op == Op::SignedLess) return isLess(left, right);
    const bool isLeftLarge = isNegative(left);
    return isLeftLarge == isNegative(right) ? isLess(left, right) : !isLeftLarge;
  }
  default: return unknownTruth();
  }
}

bool Evaluator::isLess(const Affine& left, const Affine& right) {
  if (left.isConstant() && right.isConstant()) return left.constant < right.constant;
  if (isTame(left) && isTame(right)) return isNegative(left - right);
  const Span first = path_.spanOf(left);
  const Span second = path_.spanOf(right);
  return first.most < second.least || (first.least < second.most && unknownTruth());
}

Affine Evaluator::valueOf(Ref value) {
  if (kernel_[value].op == Op::Constant) return number(kernel_[value].number);
  return remembered(value, [&] { return findValue(value); });
}

Affine Evaluator::findValue(Ref value) {
  const Instruction& each = kernel_[value];
  if (const Polynomial* sum = analysis_.polynomialOf(value)) {
    // A narrow sum that cannot wrap is right wherever it is used. A wide one is right modulo 2^64.
    return sum->isExact && each.type != Type::I64 ? sumOf(*sum) : wrapped(sumOf(*sum), each.type);
  }
  switch (each.op) {
  case Op::Argument: {
    const Range& range = launch_.parameters[std::size_t(each.number)];
    return anyIn({{range.least, range.most}});
  }
  case Op::GlobalId:
  case Op::LocalId:
  case Op::GroupId:
  case Op::LocalSize:
  case Op::GroupCount: return queryOf(each.op, std::size_t(each.number));
  case Op::Iteration: return iterationOf(each.parent);
  case Op::Result: leave(each.parent); return valueOf(each.operand(0));
  case Op::Conceal: return valueOf(each.operand(0));
  case Op::Load: return loadOf(each);
  case Op::Phi: return phiOf(value);
  case Op::Select: {
    if (precision_ != Precision::WithoutTests)
      return valueOf(each.operand(truthOf(each.operand(0)) ? 1 : 2));
    // An arm that is not taken may be unspecified, so it must not rule out any point.
    const Span first = path_.spanOf(valueOf(each.operand(1)));
    return anyIn(first.joinedWith(path_.spanOf(valueOf(each.operand(2)))));
  }
  default: return arithmeticOf(each);
  }
}

Affine Evaluator::sumOf(const Polynomial& polynomial) {
  Affine total = number(polynomial.constant);
  for (const auto& [scale, factors] : polynomial.monomials) {
    Affine product = valueOf(factors.front());
    for (const Ref factor : std::span(factors).subspan(1))
      product = productOf(product, valueOf(factor));
    total = std::move(total) + std::move(product) * scale;
  }
  return total;
}

Affine Evaluator::queryOf(Op op, std::size_t dim) {
  const std::int64_t size = launch_.size[dim];
  const std::int64_t group = launch_.group[dim];
  const std::int64_t mostLocal = group != 0 ? group : std::min(size, largestGroup);
  const std::int64_t mostGroups = group != 0 ? size / group : size;
  return remembered(keyOfQuery(op, dim), [&] {
    // Without the group, the ids are known one by one, but not how they go together.
    if (op != Op::GlobalId && group == 0 && size > 1) path_.isExact = false;
    switch (op) {
    case Op::LocalId: return path_.addVariable({{0, mostLocal - 1}});
    case Op::GroupId: return path_.addVariable({{0, mostGroups - 1}});
    case Op::LocalSize: return path_.addVariable({{group != 0 ? group : 1, mostLocal}});
    case Op::GroupCount: return path_.addVariable({{group != 0 ? mostGroups : 1, mostGroups}});
    default:
      if (group == 0) return path_.addVariable({{0, size - 1}});
      const Affine start = queryOf(Op::GroupId, dim) * group;
      return start + queryOf(Op::LocalId, dim);
    }
  });
}

Affine Evaluator::iterationOf(Ref loop) {
  // A loop has no integer value of its own, but it has a truth, so the key is its end's.
  return remembered(kernel_[loop].end, [&] {
    const Ref count = kernel_[loop].operand(1);
    const Ref most = count != none ? count : kernel_[loop + 1].operand(0);
    path_.isExact &= count != none;
    if (most == none || kernel_.constantAt(most).value_or(0) < 0)
      return path_.addVariable({{0, mostIterations}, false, true});
    const Affine last = valueOf(most);
    const Span span = path_.spanOf(last);
    // The count has no sign.
    if (span.least < 0 && (precision_ == Precision::WithoutTests || isNegative(last)))
      return anyIn({{0, mostIterations}, false, span.isOpen()});
    const Affine iteration = path_.addVariable(
        {{0, std::min<WideInt>(span.most, mostIterations)}, false, span.isOpenAbove});
    if (precision_ != Precision::WithoutTests && isTame(last)) path_.require(iteration - last);
    path_.isExact &= last.isConstant();
    return iteration;
  });
}

/// A variable that is only ever halved stays below its start, and one that is doubled stays above.
Affine Evaluator::phiOf(Ref phi) {
  const Instruction& each = kernel_[phi];
  const Instruction& next = kernel_[each.operand(1)];
  const bool grows = next.op == Op::Multiply && (next.flags & Instruction::noWrap) != 0;
  const bool shrinks = next.op == Op::SignedDivide || next.op == Op::UnsignedDivide ||
                       next.op == Op::SignedShiftRight || next.op == Op::UnsignedShiftRight;
  if ((!grows && !shrinks) || next.operand(0) != phi ||
      kernel_.constantAt(next.operand(1)).value_or(0) <= 0)
    return anyOf(each.type, true);
  const Affine first = valueOf(each.operand(0));
  if (path_.spanOf(first).least < 0 && (precision_ == Precision::WithoutTests || isNegative(first)))
    return anyOf(each.type, path_.spanOf(first).isOpen());
  const Span start = path_.spanOf(first);
  return anyIn(
      grows ? Span{{std::max<WideInt>(start.least, 0), Bounds::of(each.type).most}, false, true}
            : Span{{0, start.most}, false, start.isOpenAbove});
}

/// What follows sees the loop's last iteration.
void Evaluator::leave(Ref loop) {
  const Ref count = kernel_[loop].operand(1);
  const Affine iteration = iterationOf(loop);
  if (count == none || precision_ == Precision::WithoutTests) return;
  if (const Affine last = valueOf(count); isTame(last) && path_.spanOf(last).most <= mostIterations)
    path_.require(last - iteration);
}

Affine Evaluator::loadOf(const Instruction& load) {
  const Array& array = kernel_.arrayOf(load);
  if (array.space == Space::Table) {
    const Affine offset = valueOf(load.operand(0)) + load.number;
    const bool isOfElements = std::ranges::all_of(
        offset.terms, [&](const Term& term) { return term.factor % sizeOf(load.type) == 0; });
    const Span offsets = path_.spanOf(offset);
    const std::int64_t step =
        isOfElements && modulo(std::int64_t(offsets.least), sizeOf(load.type)) ==
                            modulo(offset.constant, sizeOf(load.type))
            ? sizeOf(load.type)
            : 1;
    return anyIn(spanOfTable(array, load.type, offsets, step));
  }
  if (analysis_.originOf(load.operand(0)) == Origin::Launch &&
      analysis_.roleOf(load.array).isOnHost && !array.isWritten) {
    const Affine offset = valueOf(load.operand(0)) + load.number;
    const std::optional<std::int64_t> value =
        launch_.load && offset.isConstant() && path_.isFeasible
            ? launch_.load(load, offset.constant)
            : std::nullopt;
    return value ? number(*value) : anyOf(load.type, false);
  }
  const Affine word = anyOf(load.type, true);
  if (load.type == Type::I64) loadedWords_.emplace_back(word.atom(), load.array);
  return word;
}

} // namespace kiln::detail::ir
