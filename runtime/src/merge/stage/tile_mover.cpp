#include "merge/stage/tile_mover.hpp"

#include "merge/coarsen/coarsen.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace kiln::detail::ir {

namespace {

/// A number, from which digits are taken lowest first. Its constant part is kept apart where the
/// radices allow, so that a thread's accesses come out as one base and constant offsets.
class Digits {
public:
  /// The number is `varying + constant`, where `varying` is below `limit`, which divides the other.
  Digits(Builder& builder, Ref varying, std::int64_t limit, std::int64_t constant)
      : builder_(builder), varying_(varying), limit_(limit), constant_(constant) {}

  Ref take(std::int64_t radix) {
    if (radix % limit_ != 0 && limit_ % radix != 0) {
      varying_ = whole(varying_, std::exchange(constant_, 0));
      limit_ = irregular;
    }
    const bool takesAll = radix % limit_ == 0;
    const Ref digit = takesAll ? whole(varying_, constant_ % radix) : part(radix, true);
    varying_ = takesAll ? number(0) : part(radix, false);
    if (limit_ != irregular) limit_ = takesAll ? 1 : limit_ / radix;
    constant_ /= radix;
    return builder_.resize(digit, Type::I64);
  }

  /// What is left.
  Ref rest() { return builder_.resize(whole(varying_, constant_), Type::I64); }

private:
  /// A prime that is larger than any radix.
  static constexpr std::int64_t irregular = INT32_MAX;

  Ref number(std::int64_t value) { return builder_.constant(Type::I32, value); }
  Ref whole(Ref varying, std::int64_t constant) {
    return builder_.add(Op::Add, Type::I32, {varying, number(constant)});
  }
  Ref part(std::int64_t radix, bool isRemainder) {
    return builder_.add(isRemainder ? Op::UnsignedRemainder : Op::UnsignedDivide, Type::I32,
                        {varying_, number(radix)});
  }

  Builder& builder_;
  Ref varying_;
  std::int64_t limit_;
  std::int64_t constant_;
};

} // namespace

Coordinates firstOfGroup(Builder& builder, const BlockShape& shape, Ref iteration) {
  Coordinates first{none, none, none, iteration};
  for (std::size_t dim = 0; dim < builder.kernel().sizes.size(); ++dim) {
    first[dim] = builder.add(Op::Multiply, Type::I64,
                             {builder.add({Op::GroupId, Type::I64, {}, std::int64_t(dim)}),
                              builder.constant(Type::I64, shape.group[dim])});
  }
  return first;
}

Ref valueAt(const Kernel& source, Ref value, const Coordinates& place, Builder& builder) {
  return recompute(source, value, builder, [&](const Instruction& each) {
    return each.op == Op::GlobalId    ? place[std::size_t(each.number)]
           : each.op == Op::Iteration ? place[iterationAxis]
                                      : none;
  });
}

Ref allHoldAt(const Kernel& source, const std::vector<Test>& tests, const Coordinates& place,
              Builder& builder) {
  Ref all = always;
  for (const auto [test, isNegated] : tests) {
    const Ref value = valueAt(source, test, place, builder);
    all = builder.both(all, isNegated ? builder.negation(value) : value);
  }
  return all;
}

TileMover::TileMover(const Kernel& source, const BlockShape& shape, Tile tile, Builder& builder)
    : source_(source), shape_(shape), tile_(std::move(tile)), builder_(builder),
      array_(std::int32_t(builder.kernel().arrays.size())) {
  builder.kernel().arrays.push_back(
      {.name = concat(array_, "tile_", source.arrayOf(source[tile_.pattern.first()]).name),
       .space = Space::Local,
       .isWritten = true,
       .isAligned = true,
       .size = tile_.bytes * tile_.buffers});
  const std::int64_t runs = tile_.totalFields() / tile_.run;
  for (std::int64_t first = 0; first < runs; first += shape.threadCount()) addShares(first, runs);
}

/// Thread 0 takes `firstRun`. A run is part of an element, or else whole elements.
void TileMover::addShares(std::int64_t firstRun, std::int64_t runs) {
  const std::int64_t fields = std::min(tile_.run, tile_.fieldCount());
  const std::int64_t elements = tile_.run / fields;
  const std::vector<std::size_t>& axes = tile_.pattern.axes;
  const Ref thread = builder_.add(Op::ThreadId, Type::I32, {});
  const Ref isInTile = builder_.add(Op::SignedLess, Type::Bool,
                                    {thread, builder_.constant(Type::I32, runs - firstRun)});

  Digits digits(builder_, thread, shape_.threadCount(), firstRun);
  const Ref firstField = scaledSum(digits.take(tile_.fieldCount() / fields), fields, number(0));
  Coordinates start{number(0), number(0), number(0), number(0)};
  for (const std::size_t axis : axes) {
    const std::int64_t unit = axis == axes.front() ? elements : 1;
    const Ref digit = axis == axes.back() ? digits.rest() : digits.take(tile_.extents[axis] / unit);
    start[axis] = scaledSum(digit, unit, number(0));
  }
  const bool testsOnce = tile_.pattern.tripAlignment % elements == 0;
  for (std::int64_t index = 0; index < tile_.run; ++index) {
    Coordinates place = start;
    place[axes.front()] = sum(start[axes.front()], number(index / fields));
    shares_.push_back({place, sum(firstField, number(index % fields)),
                       (testsOnce ? start : place)[iterationAxis], isInTile});
  }
}

Ref TileMover::offsetInTile(const Coordinates& place, Ref field, Ref turn) {
  Ref offset = scaledSum(field, tile_.fieldBytes, number(0));
  for (const std::size_t axis : tile_.pattern.axes)
    offset = scaledSum(place[axis], tile_.pitches[axis], offset);
  if (tile_.buffers == 1) return offset;
  return scaledSum(builder_.add(Op::BitAnd, Type::I64, {turn, number(1)}), tile_.bytes, offset);
}

Instruction TileMover::inTile(Op op, const Share& share, Ref turn) {
  return {.op = op,
          .type = integerOfSize(tile_.fieldBytes),
          .operands = {offsetInTile(share.place, share.field, turn)},
          .flags = Instruction::perThread,
          .mask = share.isInTile,
          .array = array_};
}

Instruction TileMover::inArray(const Share& share, Ref iteration, Ref mask) {
  const Pattern& pattern = tile_.pattern;
  Coordinates place = firstOfGroup(builder_, shape_, iteration);
  mask = builder_.both(mask, share.isInTile);
  for (const std::size_t axis : pattern.axes) {
    place[axis] = sum(place[axis], share.place[axis]);
    if (axis != iterationAxis) mask = builder_.both(mask, isInRange(builder_, axis, place[axis]));
  }
  if (pattern.loop != none) {
    const Ref count = valueAt(source_, source_[pattern.loop].operand(1), place, builder_);
    const Ref tested = sum(iteration, share.testedIteration);
    mask = builder_.both(
        mask, pattern.isBeforeExit
                  ? builder_.negation(builder_.add(Op::UnsignedLess, Type::Bool, {count, tested}))
                  : builder_.add(Op::UnsignedLess, Type::Bool, {tested, count}));
  }
  const Instruction& first = source_[pattern.first()];
  return {.op = first.op,
          .type = integerOfSize(tile_.fieldBytes),
          .operands = {scaledSum(share.field, tile_.fieldBytes,
                                 valueAt(source_, first.operand(0), place, builder_))},
          .number = first.number,
          .flags = Instruction::perThread,
          .mask = builder_.both(mask, allHoldAt(source_, pattern.tests, place, builder_)),
          .array = first.array};
}

/// The loads come after all their masks, as only those that stand side by side are joined.
Refs TileMover::fetch(Ref iteration, Ref mask) {
  std::vector<Instruction> loads;
  loads.reserve(shares_.size());
  for (const Share& share : shares_) loads.push_back(inArray(share, iteration, mask));
  Refs values;
  for (Instruction& load : loads) values.push_back(builder_.add(std::move(load)));
  return values;
}

void TileMover::put(const Refs& values, Ref turn) {
  for (std::size_t index = 0; const Share& share : shares_) {
    Instruction store = inTile(Op::Store, share, turn);
    store.operands.push_back(values[index++]);
    builder_.add(std::move(store));
  }
}

void TileMover::flush() {
  for (const Share& share : shares_) {
    Instruction store = inArray(share, number(0), always);
    store.operands.push_back(builder_.add(inTile(Op::Load, share, none)));
    builder_.add(std::move(store));
  }
}

Instruction TileMover::redirected(Ref access, std::int64_t field, Ref iteration, Ref turn) {
  Coordinates place{none, none, none, iteration};
  for (const std::size_t axis : tile_.pattern.axes) {
    if (axis != iterationAxis)
      place[axis] = builder_.add({Op::LocalId, Type::I64, {}, std::int64_t(axis)});
  }
  return {.op = source_[access].op,
          .type = source_[access].type,
          .operands = {offsetInTile(place, number(field), turn)},
          .array = array_};
}

} // namespace kiln::detail::ir
