#include "merge/coarsen/coarsener.hpp"
#include "support/text.hpp"

#include <utility>

namespace kiln::detail::ir {

Coarsener::Coarsener(const Kernel& source, Builder& builder, Ranges& ranges, Algebra& algebra,
                     Setting setting)
    : source_(source), builder_(builder), ranges_(ranges), algebra_(algebra),
      setting_(std::move(setting)), sets_(setting_.axes),
      variance_(findVariance(source, !setting_.shape.hasGroup() ? Compared::AnyItems
                                     : setting_.shape.isAcross  ? Compared::OneLocalId
                                                                : Compared::OneGroup)),
      isIndex_(findIndices(source)) {}

void Coarsener::addCopies() {
  for (const Array& array : source_.arrays)
    copies_.push_back({array.space == Space::Private ? everyDimension : Dimensions{0}, 0});
  for (Ref ref = 0; ref < source_.size() && setting_.shape.isAcross; ++ref) {
    if (source_[ref].op == Op::Store && source_.arrayOf(source_[ref]).space == Space::Local)
      copies_[std::size_t(source_[ref].array)].varies = varianceOf(ref);
  }
  std::vector<Array>& arrays = builder_.kernel().arrays;
  for (std::size_t index = 0; Array array : source_.arrays) {
    Copies& copies = copies_[index++];
    copies.second = std::int32_t(arrays.size());
    array.parameter = -1;
    for (std::size_t set = 1; set < sets_.firsts(copies.varies).size(); ++set)
      arrays.emplace_back(array).name = concat(set, "_", array.name);
  }
}

void Coarsener::run() {
  addCopies();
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
  if (each.op == Op::Barrier && setting_.shape.hasGroup()) return runBarrier(each);
  const bool mayTrap = each.operation().effect == Effect::MayTrap && each.parent != none &&
                       source_[each.parent].op == Op::If;
  const Refs masks = mayTrap ? masksOf(source_[each.parent].operand(0), varianceOf(ref)) : Refs();
  for (std::size_t set = 0; const ItemPlace& item : setsOf(ref)) {
    valuesOf(ref)[set] = evaluate(ref, item, mayTrap ? masks[set] : always);
    ++set;
  }
}

/// A group's items reach a barrier all together or not at all, so the threads agree on this test.
void Coarsener::runBarrier(const Instruction& barrier) {
  const Ref isReached = masksOf(source_[barrier.parent].operand(0), 0).front();
  if (isReached != always) builder_.openIf(isReached);
  builder_.add({Op::Barrier, Type::Void, {}, barrier.number});
  if (isReached != always) builder_.close();
}

Affine Coarsener::query(const Instruction& each, const ItemPlace& item) {
  const BlockShape& shape = setting_.shape;
  const auto dim = std::size_t(each.number);
  const ItemAxis::Item& own = setting_.axes[dim].items[std::size_t(item[dim])];
  if (each.op == Op::GlobalId && each.type == Type::I64) return own.id;
  if (each.op == Op::ThreadId && shape.isStaged()) {
    return Affine::of(Type::I32, builder_.add({.op = Op::ThreadId,
                                               .type = Type::I32,
                                               .range = Range{0, shape.threadCount() - 1}}));
  }
  if (shape.hasGroup() && each.type == Type::I64) {
    if (each.op == Op::LocalId) return own.localId;
    if (each.op == Op::GroupId) return own.groupId;
    if (each.op == Op::LocalSize) return Affine::number(Type::I64, shape.group[dim]);
  }
  throw InvalidKernel(concat("a kernel with ", each.operation().name, " cannot be coarsened"));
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
  return query(each, item);
}

/// The items' loads or stores come out side by side, which is how widening knows them for a batch.
void Coarsener::runAccess(Ref ref) {
  const Instruction& each = source_[ref];
  const Array& array = source_.arrayOf(each);
  const Copies& copies = copies_[std::size_t(each.array)];
  const bool isPerThread = each.has(Instruction::perThread);
  const Refs masks =
      masksOf(isPerThread ? each.mask : source_[each.parent].operand(0), varianceOf(ref));
  // Items may share an access to local memory, so there the whole thread's accesses have an order.
  const bool isOwn = array.isWritten && array.space != Space::Local;
  std::vector<Instruction> accesses;
  for (const ItemPlace& item : setsOf(ref)) {
    const auto set = std::int32_t(accesses.size());
    const auto copy = std::int32_t(sets_.setOf(item, copies.varies));
    const Affine& address = valueOf(each.operand(0), item);
    Instruction& access = accesses.emplace_back(
        Instruction{.op = each.op,
                    .type = each.type,
                    .operands = {algebra_.valueOf({Type::I64, true, 0, address.terms})},
                    .number = wrappedSum(address.constant, each.number),
                    .mask = masks[std::size_t(set)],
                    .array = copy > 0 ? copies.second + copy - 1 : each.array,
                    .item = isOwn ? set : 0});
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
