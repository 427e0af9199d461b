#include "merge/coarsen/coarsener.hpp"
#include "support/text.hpp"

#include <utility>

namespace kiln::detail::ir {

Coarsener::Coarsener(const Kernel& source, Builder& builder, Ranges& ranges, Algebra& algebra,
                     Setting setting)
    : source_(source), builder_(builder), ranges_(ranges), algebra_(algebra),
      setting_(std::move(setting)), sets_(setting_.axes), variance_(findVariance(source)),
      isIndex_(findIndices(source)) {}

void Coarsener::run() {
  std::vector<Array>& arrays = builder_.kernel().arrays;
  for (std::int32_t index = 0; const Array& array : source_.arrays) {
    privateCopies_[index++] = std::int32_t(arrays.size());
    for (std::size_t item = 1;
         array.space == Space::Private && item < sets_.firsts(everyDimension).size(); ++item)
      arrays.emplace_back(array).name = concat(item, "_", array.name);
  }
  // An instruction in a guard that no item enters is never run, but may still be used.
  for (Ref ref = 0; ref < source_.size(); ++ref) {
    const Instruction& each = source_[ref];
    values_.emplace_back(setsOf(ref).size(),
                         each.op == Op::Argument
                             ? Affine::of(each.type, builder_.argument(std::int32_t(each.number)))
                             : algebra_.constant(each.type, source_.constantAt(ref).value_or(0)));
  }
  runRange(0, source_.size());
}

void Coarsener::copyValues(Ref to, Ref from) {
  for (std::size_t set = 0; const ItemPlace& item : setsOf(to))
    valuesOf(to)[set++] = valueOf(from, item);
}

Refs Coarsener::masksOf(Ref mask, Dimensions varies) {
  std::vector<Refs> members(sets_.firsts(varies).size());
  for (const ItemPlace& item : sets_.firsts(varies | varianceOf(mask)))
    members[sets_.setOf(item, varies)].push_back(valueOf(mask, item).atom());
  Refs masks;
  for (Refs& each : members) masks.push_back(builder_.anyOf(std::move(each)));
  return masks;
}

void Coarsener::runInstruction(Ref ref) {
  const Instruction& each = source_[ref];
  // Their loop sets phis and results.
  if (each.operation().family == Family::Leaf || each.op == Op::Phi || each.op == Op::Result)
    return;
  work_ += valuesOf(ref).size();
  if (each.isAccess()) return runAccess(ref);
  const bool mayTrap = each.operation().effect == Effect::MayTrap && each.parent != none &&
                       source_[each.parent].op == Op::If;
  const Refs masks = mayTrap ? masksOf(source_[each.parent].operand(0), varianceOf(ref)) : Refs();
  for (std::size_t set = 0; const ItemPlace& item : setsOf(ref)) {
    valuesOf(ref)[set] = evaluate(ref, item, mayTrap ? masks[set] : always);
    ++set;
  }
}

Affine Coarsener::evaluate(Ref ref, const ItemPlace& item, Ref mask) {
  const Instruction& each = source_[ref];
  operands_.resize(each.operands.size());
  for (std::size_t index = 0; index < operands_.size(); ++index)
    operands_[index] = valueOf(each.operands[index], item);
  if (source_.isArithmetic(each))
    return algebra_.evaluate(each, operands_, isIndex_[std::size_t(ref)], mask);
  if (const Family family = each.operation().family;
      family == Family::Compute || family == Family::Inexact)
    return algebra_.instantiate(each, operands_);
  if (each.op == Op::Iteration) return loops_.at(each.parent).iteration;
  if (each.op == Op::ExitTest) {
    const std::optional<bool> known = loops_.at(each.parent).repeats;
    return known ? Affine::of(Type::Bool, *known ? always : never) : operands_[0];
  }
  if (each.op != Op::GlobalId || each.type != Type::I64)
    throw InvalidKernel(concat("a kernel with ", each.operation().name, " cannot be coarsened"));
  const auto dim = std::size_t(each.number);
  return setting_.axes[dim].items[std::size_t(item[dim])].id;
}

/// The items' loads or stores come out side by side, which is how widening knows them for a batch.
void Coarsener::runAccess(Ref ref) {
  const Instruction& each = source_[ref];
  const Array& array = source_.arrayOf(each);
  const Refs masks = masksOf(source_[each.parent].operand(0), varianceOf(ref));
  std::vector<Instruction> accesses;
  for (const ItemPlace& item : setsOf(ref)) {
    const auto set = std::int32_t(accesses.size());
    const Affine& address = valueOf(each.operand(0), item);
    Instruction& access = accesses.emplace_back(Instruction{
        .op = each.op,
        .type = each.type,
        .operands = {algebra_.valueOf({Type::I64, true, 0, address.terms})},
        .number = wrappedSum(address.constant, each.number),
        .mask = masks[std::size_t(set)],
        .array = array.space == Space::Private && set > 0 ? privateCopies_[each.array] + set - 1
                                                          : each.array,
        .item = array.isWritten ? set : 0});
    for (const Ref operand : std::span(each.operands).subspan(1))
      access.operands.push_back(algebra_.valueOf(valueOf(operand, item)));
  }

  Refs results;
  for (Instruction& access : accesses) {
    // What every thread has loaded already needs no masked load.
    const Ref mask = std::exchange(access.mask, always);
    const std::optional<Ref> loaded = builder_.find(access);
    access.mask = mask;
    results.push_back(each.isAtomic()
                          ? addAtomic(std::move(access), setsOf(ref)[results.size()], results)
                      : mask == never ? builder_.constant(each.type, 0)
                      : loaded        ? *loaded
                                      : builder_.add(std::move(access)));
    valuesOf(ref)[results.size() - 1] = Affine::of(each.type, results.back());
  }
}

/// An item that repeats another leaves the operation to that one, and takes its result.
Ref Coarsener::addAtomic(Instruction atomic, const ItemPlace& item, const Refs& earlier) {
  const auto along = [&](std::size_t dim) -> const ItemAxis::Item& {
    return setting_.axes[dim].items[std::size_t(item[dim])];
  };
  const Type type = atomic.type;
  atomic.mask = builder_.allOf({atomic.mask, along(0).isReal, along(1).isReal, along(2).isReal});
  Affine result = atomic.mask == never ? algebra_.constant(type, 0)
                                       : Affine::of(type, builder_.add(std::move(atomic)));
  for (std::size_t dim = 0; dim < 3; ++dim) {
    if (along(dim).isReal == always) continue;
    ItemPlace other = item;
    other[dim] = along(dim).standIn;
    result = algebra_.select(along(dim).isReal, result,
                             Affine::of(type, earlier[sets_.setOf(other, everyDimension)]));
  }
  return algebra_.valueOf(result);
}

} // namespace kiln::detail::ir
