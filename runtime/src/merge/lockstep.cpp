#include "merge/lockstep.hpp"

#include "merge/masks.hpp"
#include "support/text.hpp"

#include <cstring>

namespace kiln::detail {

namespace {

constexpr double functionCost = 20;

} // namespace

Lockstep::Lockstep(Listing& listing, Knowledge& knowledge, Setting setting)
    : listing_(listing), knowledge_(knowledge), setting_(std::move(setting)), sets_(setting_.axes),
      arithmetic_(listing, knowledge), accesses_(listing, knowledge, arithmetic_, setting_.arrays),
      values_(setting_.steps.size()) {}

void Lockstep::run() {
  // A step in a guard that no item enters is never run, but may still be named.
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const Step& step = setting_.steps[index];
    Sum first = arithmetic_.zero(step.type);
    if (step.op == Op::Constant && step.text != nullptr) {
      first = Sum::of(step.type, listing_.constant(step.type, step.text));
    } else if (step.op == Op::Constant) {
      first = isInteger(step.type)
                  ? Sum::number(step.type, step.number)
                  : Sum::of(step.type, step.number != 0 ? Listing::always : Listing::never);
    }
    values_[index].assign(sets_.firsts(step.varies).size(), first);
  }
  runSteps(0, std::int32_t(values_.size()));
  accesses_.flush();
  accesses_.finish();
}

Refs Lockstep::linesOf(const Values& values) {
  Refs lines;
  for (const Sum& value : values) lines.push_back(arithmetic_.lineOf(value));
  return lines;
}

Refs Lockstep::masksOf(std::int32_t mask, std::uint8_t varies) {
  std::vector<Refs> members(sets_.firsts(varies).size());
  for (const ItemPlace& item : sets_.firsts(varies | stepAt(mask).varies))
    members[sets_.setOf(item, varies)].push_back(valueOf(mask, item).atom());
  Refs masks;
  for (Refs& each : members) masks.push_back(anyOf(listing_, std::move(each)));
  return masks;
}

void Lockstep::runStep(std::int32_t index) {
  const Step& step = stepAt(index);
  if (step.op == Op::Constant || step.op == Op::Carried || step.op >= Op::Result) return;
  work_ += valuesOf(index).size();
  if (step.op >= Op::Load && step.op <= Op::Atomic) return access(index);
  const bool mayFault = (step.op == Op::Divide || step.op == Op::Remainder) && mask_ != Step::none;
  const Refs masks = mayFault ? masksOf(mask_, step.varies) : Refs();
  for (std::size_t set = 0; const ItemPlace& item : sets_.firsts(step.varies)) {
    valuesOf(index)[set] = compute(step, item, mayFault ? masks[set] : Listing::always);
    ++set;
  }
}

Sum Lockstep::compute(const Step& step, const ItemPlace& item, Ref mask) {
  const auto of = [&](std::int32_t operand) -> const Sum& { return valueOf(operand, item); };
  const auto truth = [](Ref value) { return Sum::of(Scalar::Bool, value); };
  const auto number = std::size_t(step.number);
  switch (step.op) {
  case Op::Argument: return setting_.arguments[number];
  case Op::Id: return setting_.axes[number].items[std::size_t(item[number])].id;
  case Op::Add:
  case Op::Subtract:
  case Op::Multiply: return arithmetic_.combine(step.op, of(step.a), of(step.b), step.flags);
  case Op::Divide:
  case Op::Remainder: return arithmetic_.divide(step.op, of(step.a), of(step.b), step.flags, mask);
  case Op::ShiftRight:
  case Op::LowBits: return arithmetic_.splitBits(step.op, of(step.a), step.number, step.flags);
  case Op::Convert: return arithmetic_.convert(of(step.a), step.type, step.flags);
  case Op::Less:
  case Op::Equal: return truth(arithmetic_.compare(step.op, of(step.a), of(step.b), step.flags));
  case Op::Not: return truth(negation(listing_, of(step.a).atom()));
  case Op::And: return truth(both(listing_, of(step.a).atom(), of(step.b).atom()));
  case Op::Or: return truth(either(listing_, of(step.a).atom(), of(step.b).atom()));
  case Op::Select: return arithmetic_.select(of(step.a).atom(), of(step.b), of(step.c));
  case Op::Induction:
    return arithmetic_.progress(of(step.a), of(step.b), loops_[std::int32_t(number)].round,
                                step.flags);
  case Op::Stays: {
    const std::optional<bool> known = loops_[std::int32_t(number)].stays;
    return known ? truth(*known ? Listing::always : Listing::never) : of(step.a);
  }
  default: return Sum::of(step.type, expression(step, item));
  }
}

Ref Lockstep::expression(const Step& step, const ItemPlace& item) {
  const bool isInexact = (step.flags & Step::isInexact) != 0;
  CodeLine line{CodeLine::Kind::Value, step.type, step.text};
  for (const std::int32_t operand : {step.a, step.b, step.c}) {
    if (operand == Step::none) break;
    Ref value = arithmetic_.lineOf(valueOf(operand, item));
    // Knowing more than it does in the plain variant could make the compiler round differently.
    if (isInexact && listing_[value].isFoldable && (stepAt(operand).flags & Step::isFixed) == 0) {
      const Scalar type = listing_[value].type;
      const char* bits = typeName(sizeOf(type) == 8 ? Scalar::Long : Scalar::Int);
      value = listing_.value(type, concat("as_", typeName(type), "(as_", bits, "($0) ^ $1)"),
                             {value, listing_.name(Scalar::Int, "hidden_zero")});
    }
    line.operands.push_back(value);
  }
  if (isInexact || std::strchr(step.text, '/') != nullptr) line.cost = functionCost;
  if (step.type == Scalar::Double) line.cost *= 2;
  return listing_.share(std::move(line));
}

void Lockstep::access(std::int32_t index) {
  const Step& step = stepAt(index);
  const std::vector<ItemPlace>& items = sets_.firsts(step.varies);
  const Refs masks = masksOf(mask_, step.varies);
  std::vector<Request> requests;
  Refs stored;
  for (const ItemPlace& item : items) {
    requests.push_back({valueOf(step.a, item), masks[requests.size()]});
    if (step.op == Op::Store) stored.push_back(arithmetic_.lineOf(valueOf(step.b, item)));
  }
  const auto array = std::size_t(step.number);
  if (step.op == Op::Store) return accesses_.store(array, step.type, requests, stored);
  const Refs results =
      step.op == Op::Load ? accesses_.load(array, step.type, requests) : atomics(step, requests);
  for (std::size_t set = 0; set < results.size(); ++set)
    valuesOf(index)[set] = Sum::of(step.type, results[set]);
}

/// An item that repeats another leaves the operation to that one, and takes its result.
Refs Lockstep::atomics(const Step& step, std::span<const Request> requests) {
  Refs results;
  for (const ItemPlace& item : sets_.firsts(ItemSets::eachItem)) {
    const auto along = [&](std::size_t dim) -> const ItemAxis::Item& {
      return setting_.axes[dim].items[std::size_t(item[dim])];
    };
    Request request = requests[results.size()];
    request.mask =
        allOf(listing_, {request.mask, along(0).isReal, along(1).isReal, along(2).isReal});
    Refs operands;
    for (const std::int32_t operand : {step.b, step.c}) {
      if (operand != Step::none) operands.push_back(arithmetic_.lineOf(valueOf(operand, item)));
    }
    Sum result = Sum::of(step.type, accesses_.atomic(std::size_t(step.number), step.type, step.text,
                                                     request, std::move(operands)));
    for (std::size_t dim = 0; dim < 3; ++dim) {
      if (along(dim).isReal == Listing::always) continue;
      ItemPlace other = item;
      other[dim] = along(dim).standIn;
      result =
          arithmetic_.select(along(dim).isReal, result,
                             Sum::of(step.type, results[sets_.setOf(other, ItemSets::eachItem)]));
    }
    results.push_back(arithmetic_.lineOf(result));
  }
  return results;
}

} // namespace kiln::detail
