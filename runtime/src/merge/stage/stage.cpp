#include "merge/stage/stage.hpp"

#include "merge/coarsen/coarsen.hpp"
#include "merge/phis.hpp"
#include "merge/stage/tile_mover.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace kiln::detail::ir {

namespace {

class Stager {
public:
  Stager(const Kernel& source, const BlockShape& shape)
      : source_(source), shape_(shape), out_(source) {
    for (Tile& tile : planTiles(source, findPatterns(source), shape)) {
      TileMover& mover = movers_.emplace_back(source, shape, std::move(tile), out_);
      const Pattern& pattern = mover.tile().pattern;
      (source[pattern.first()].op == Op::Store ? stores_ : loads_[pattern.loop]).push_back(&mover);
      for (std::int64_t field = 0; const Refs& accesses : pattern.fields) {
        for (const Ref access : accesses) staged_[access] = {&mover, field};
        ++field;
      }
    }
  }

  Kernel run() && {
    findItems();
    if (loads_.contains(none)) fetchAtStart();
    for (Ref ref = 0; ref < source_.size(); ++ref) {
      if (loads_.contains(ref)) {
        writeLoop(ref);
        ref = source_[ref].end;
      } else {
        copy(ref);
      }
    }
    if (!stores_.empty()) addBarrier(always, stores_);
    for (TileMover* mover : stores_) mover->flush();
    return std::move(out_).finish();
  }

private:
  using Movers = std::vector<TileMover*>;

  struct Place {
    TileMover* mover;
    std::int64_t field;
  };

  /// One copy of a staged loop, which runs the iterations of one tile.
  struct Chunk {
    Ref mask;
    Ref count;
    /// The tile's number.
    Ref turn;
    /// Whether the source's loop ends in it.
    bool isLast;
  };

  Ref number(std::int64_t value) { return out_.constant(Type::I64, value); }
  Ref isBelow(Ref left, Ref right) { return out_.add(Op::UnsignedLess, Type::Bool, {left, right}); }

  [[nodiscard]] double shareOfWarpsThatRun() const {
    const int threads = shape_.threadCount();
    return std::min(double(std::max(threads / shape_.crew, BlockShape::stripThreads)) / threads,
                    1.0);
  }

  /// Every thread must reach the barriers, so items past the range's end only get masks.
  void findItems() {
    const Ref runners = out_.constant(Type::I32, shape_.threadCount() / shape_.crew);
    isItem_ = isRunner_ =
        out_.add(Op::SignedLess, Type::Bool, {out_.add(Op::ThreadId, Type::I32, {}), runners});
    for (std::size_t dim = 0; dim < source_.sizes.size(); ++dim) {
      const Ref id = out_.add({Op::GlobalId, Type::I64, {}, std::int64_t(dim)});
      isItem_ = out_.both(isItem_, isInRange(out_, dim, id));
    }
  }

  /// It keeps the chain of `And`s, by which coarsening knows which guards an item has been through.
  Ref forItems(Ref mask) {
    const Instruction& each = source_[mask];
    return each.op == Op::And && each.operands.size() == 2
               ? out_.both(forItems(each.operand(0)), out_.replacementOf(each.operand(1)))
               : out_.both(isItem_, out_.replacementOf(mask));
  }

  void copy(Ref ref) {
    Instruction each = source_[ref];
    if (const auto place = staged_.find(ref); place != staged_.end()) {
      if (each.op == Op::Load) return;
      Instruction store = place->second.mover->redirected(ref, place->second.field, none, none);
      store.operands.push_back(out_.replacementOf(each.operand(1)));
      out_.add(std::move(store));
    } else if (each.opensRegion() && each.parent == none) {
      const Ref mask = forItems(each.operand(0));
      each.mapUses([&](Ref used) { return out_.replacementOf(used); });
      each.operands[0] = mask;
      out_.replace(ref, out_.open(std::move(each)));
    } else {
      out_.copy(ref);
    }
  }

  /// In an array that is written, one thread may store where another has loaded.
  void addBarrier(Ref mask, const Movers& movers) {
    const bool isWritten = std::ranges::any_of(movers, [&](const TileMover* mover) {
      return source_.arrayOf(source_[mover->tile().pattern.first()]).isWritten;
    });
    out_.openIf(mask);
    out_.add({Op::Barrier, Type::Void, {}, localMemory | (isWritten ? globalMemory : 0)});
    out_.close();
  }

  /// A tile can be read anywhere, so these loads need no item's mask.
  void readTiles(Ref loop, Ref mask, Ref iteration, Ref turn) {
    out_.openIf(mask);
    for (const auto& [access, place] : staged_) {
      if (source_[access].op == Op::Load && place.mover->tile().pattern.loop == loop)
        out_.replace(access,
                     out_.add(place.mover->redirected(access, place.field, iteration, turn)));
    }
    out_.close();
  }

  static std::vector<Refs> fetch(const Movers& movers, Ref iteration, Ref mask) {
    std::vector<Refs> shares;
    for (TileMover* mover : movers) shares.push_back(mover->fetch(iteration, mask));
    return shares;
  }

  static void put(const Movers& movers, const std::vector<Refs>& shares, Ref turn) {
    for (std::size_t index = 0; TileMover * mover : movers) mover->put(shares[index++], turn);
  }

  void fetchAtStart() {
    const Movers& movers = loads_[none];
    put(movers, fetch(movers, number(0), always), none);
    addBarrier(always, movers);
    readTiles(none, isRunner_, none, none);
  }

  Refs addResults(Refs values) {
    for (Ref& value : values) value = out_.add(Op::Result, out_[value].type, {value});
    return values;
  }

  Refs operandsOfPhis(Ref loop, std::size_t index) {
    Refs values;
    for (const Ref phi : source_.childrenOf(loop, Op::Phi))
      values.push_back(out_.replacementOf(source_[phi].operand(index)));
    return values;
  }

  void writeLoop(Ref loop) {
    const Movers& movers = loads_[loop];
    const Coordinates first = firstOfGroup(out_, shape_, number(0));
    const Ref isEntered = allHoldAt(source_, testsToEnter(source_, loop), first, out_);
    const Ref count = valueAt(source_, source_[loop].operand(1), first, out_);
    const Ref depth = number(shape_.depth);
    const Ref chunks = out_.add(Op::UnsignedDivide, Type::I64, {count, depth});
    const Ref itemMask = forItems(source_[loop].operand(0));
    std::vector<Refs> shares = fetch(movers, number(0), isEntered);

    const Ref outer = out_.open({Op::Loop, Type::Bool, {isEntered, chunks}});
    const Ref turn = out_.add(Op::Iteration, Type::I64, {});
    const Refs state = addPhis(out_, operandsOfPhis(loop, 0));
    for (Refs& share : shares) share = addPhis(out_, share);
    put(movers, shares, turn);
    const Ref repeats = out_.add(Op::ExitTest, Type::Bool, {isBelow(turn, chunks)});
    const Ref isWhole = out_.both(outer, repeats);
    const Ref next = out_.add(Op::MultiplyAdd, Type::I64, {turn, depth, depth});
    for (std::size_t index = 0; const Refs& share : fetch(movers, next, isWhole))
      closePhis(out_, shares[index++], share);
    addBarrier(outer, movers);
    closePhis(out_, state,
              writeChunk(loop, itemMask, state, {isWhole, number(shape_.depth - 1), turn, false}));
    if (!shape_.isDoubleBuffered) addBarrier(isWhole, movers);
    const Refs left = addResults(state);
    out_.close(repeats);

    writeChunk(
        loop, itemMask, left,
        {isEntered, out_.add(Op::UnsignedRemainder, Type::I64, {count, depth}), chunks, true});
  }

  /// `state` is what the source's phis start with. Gives what they would be next.
  Refs writeChunk(Ref loop, Ref itemMask, const Refs& state, const Chunk& chunk) {
    const Ref inner = out_.open({.op = Op::Loop,
                                 .type = Type::Bool,
                                 .operands = {out_.both(chunk.mask, isRunner_), chunk.count},
                                 .weight = shareOfWarpsThatRun()});
    const Ref iteration = out_.add(Op::Iteration, Type::I64, {});
    const Refs phis = addPhis(out_, state);
    const Ref repeats = out_.add(Op::ExitTest, Type::Bool, {isBelow(iteration, chunk.count)});
    readTiles(loop, inner, iteration, chunk.turn);

    out_.replace(loop, out_.both(inner, itemMask));
    auto phi = phis.begin();
    for (Ref ref = loop + 1; ref < source_[loop].end; ++ref) {
      const Op own = source_[ref].parent == loop ? source_[ref].op : Op::End;
      if (own == Op::Iteration) {
        out_.replace(ref, out_.add(Op::MultiplyAdd, Type::I64,
                                   {chunk.turn, number(shape_.depth), iteration}));
      } else if (own == Op::Phi) {
        out_.replace(ref, *phi++);
      } else if (own == Op::ExitTest) {
        out_.replace(ref, chunk.isLast ? repeats : always);
      } else {
        copy(ref);
      }
    }
    out_.finishPhis();
    const Refs nexts = operandsOfPhis(loop, 1);
    closePhis(out_, phis, nexts);
    Refs results = addResults(nexts);
    out_.close(repeats);
    return results;
  }

  const Kernel& source_;
  const BlockShape& shape_;
  Rewriter out_;
  std::deque<TileMover> movers_;
  /// By loop, or `none`.
  std::map<Ref, Movers> loads_;
  Movers stores_;
  std::map<Ref, Place> staged_;
  /// Whether the thread runs items, and whether the item is also in the range.
  Ref isRunner_ = none;
  Ref isItem_ = none;
};

} // namespace

void stage(Kernel& kernel, const BlockShape& shape) { kernel = Stager(kernel, shape).run(); }

} // namespace kiln::detail::ir
