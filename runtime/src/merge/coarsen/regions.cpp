// A guard becomes a real branch only where that pays; otherwise its accesses carry their masks. A
// loop whose count the items share becomes a `For` over all but the last iteration, and then that
// one:
//
//   loop count=n { a; if (exit test) { b } }   ->   for n { a; b }  a
//
// Any other loop runs until its last item leaves, with a mask of the items that are still running.
#include "merge/coarsen/coarsener.hpp"
#include "merge/phis.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

/// A shorter guard is not worth a branch, unless its items agree.
constexpr Ref shortestSkippedGuard = 35;
constexpr double usualIterations = 32;
/// Items that leave a loop at different times all pay for the slowest, and for being masked.
constexpr double divergencePenalty = 3;
constexpr std::size_t workPerInstruction = 100;

bool areAllSame(const std::vector<Affine>& values) {
  return std::ranges::all_of(values,
                             [&](const Affine& value) { return value.isSameAs(values[0]); });
}

} // namespace

void Coarsener::runRange(Ref first, Ref end) {
  Dominators dominators;
  for (Ref ref = first; ref < end; ++ref) {
    if (!source_[ref].opensRegion()) {
      runInstruction(ref);
      continue;
    }
    runGuarded(ref, dominators);
    ref = source_[ref].end;
  }
  checkLength();
}

void Coarsener::runGuarded(Ref region, Dominators& dominators) {
  const Instruction& opener = source_[region];
  const Ref mask = opener.operand(0);
  const Builder::Scope outer = builder_.scope();
  // Items with the mask `m && c` have been through the guards with the mask `m`.
  Ref wider = mask;
  while (!dominators.contains(wider) && source_[wider].op == Op::And)
    wider = source_[wider].operand(0);
  const Builder::Scope dominator = dominators.contains(wider) ? dominators[wider] : outer;
  dominators[mask] = dominator;

  const Ref any = masksOf(mask, 0).front();
  if (any == never) {
    // Its values are unspecified, but those of an earlier iteration might be out of scope.
    for (Ref inner = region; inner < opener.end; ++inner) {
      if (source_[inner].operation().family != Family::Leaf)
        std::ranges::fill(valuesOf(inner), algebra_.constant(source_[inner].type, 0));
    }
    return;
  }
  const bool branches = any != always && opener.end > region + 1 &&
                        (opener.op == Op::Loop || opener.end - region > shortestSkippedGuard ||
                         areAllSame(valuesOf(mask)));
  if (branches) {
    builder_.open({.op = Op::If, .operands = {any}, .weight = opener.weight}, dominator);
    dominators[mask] = builder_.scope();
  } else if (any == always) {
    // Otherwise this code runs even where the dominator was skipped, and its values are not there.
    builder_.enter(dominator);
  }
  if (opener.op == Op::Loop) {
    runLoop(region);
  } else {
    runRange(region + 1, opener.end);
  }
  if (branches) builder_.close();
  builder_.enter(outer);
}

void Coarsener::runLoop(Ref loop) {
  const Instruction& opener = source_[loop];
  copyValues(loop, opener.operand(0));
  for (const Ref phi : source_.childrenOf(loop, Op::Phi)) copyValues(phi, source_[phi].operand(0));

  const Ref count = opener.operand(1);
  const bool isCounted = count != none && areAllSame(valuesOf(count));
  if (isCounted) {
    runCounted(loop, Affine(valuesOf(count).front()));
  } else {
    runUncounted(loop);
  }
  if (!isCounted && setsOf(opener.end).size() > 1) return;
  // All the items left together, so the last iteration's values are the results.
  for (const Ref result : source_.childrenOf(loop, Op::Result))
    copyValues(result, source_[result].operand(0));
}

void Coarsener::runIteration(Ref loop, Affine iteration, std::optional<bool> repeats) {
  loops_[loop] = {std::move(iteration), repeats};
  runRange(loop + 1, source_[loop].end);
}

/// All at once, as one phi may be another's next value.
void Coarsener::advancePhis(Ref loop) {
  const Refs phis = source_.childrenOf(loop, Op::Phi);
  std::vector<Values> nexts;
  for (const Ref phi : phis) {
    nexts.emplace_back();
    for (const ItemPlace& item : setsOf(phi))
      nexts.back().push_back(valueOf(source_[phi].operand(1), item));
  }
  for (std::size_t index = 0; index < phis.size(); ++index)
    valuesOf(phis[index]) = std::move(nexts[index]);
}

/// Those of each of the source's phis, in each of its sets.
Refs Coarsener::phiValues(Ref loop) {
  Refs values;
  for (const Ref phi : source_.childrenOf(loop, Op::Phi)) {
    for (const Affine& value : valuesOf(phi)) values.push_back(algebra_.valueOf(value));
  }
  return values;
}

void Coarsener::setPhis(Ref loop, const Refs& values) {
  auto next = values.begin();
  for (const Ref phi : source_.childrenOf(loop, Op::Phi)) {
    for (Affine& value : valuesOf(phi)) value = Affine::of(source_[phi].type, *next++);
  }
}

/// `count` is how often the loop repeats, so it has one more iteration, in which it leaves.
void Coarsener::runCounted(Ref loop, const Affine& count) {
  const Unrolling& unrolling = setting_.unrolling;
  const auto unrollFrom = [&](std::int64_t first) {
    for (std::int64_t iteration = first; iteration < count.constant; ++iteration) {
      runIteration(loop, Affine::number(Type::I64, iteration), true);
      advancePhis(loop);
    }
  };
  const bool isKnown = count.isConstant() && count.constant >= 0;
  if (isKnown && count.constant <= unrolling.mostFullRepeats &&
      !unrolling.keptLoops.contains(loop)) {
    const Ref start = builder_.kernel().size();
    fullLoops_.push_back(loop);
    unrollFrom(0);
    fullLoops_.pop_back();
    lengthByFullLoop_[loop] += builder_.kernel().size() - start;
  } else if (unrolling.factor == 1 || !source_.childrenOf(loop, Op::Loop).empty()) {
    addFor(loop, Affine(), count, 1);
  } else {
    const Affine times =
        algebra_.evaluate({Op::UnsignedDivide, Type::I64},
                          std::array{count, Affine::number(Type::I64, unrolling.factor)}, true);
    const Affine done = times * unrolling.factor;
    addFor(loop, Affine(), times, unrolling.factor);
    if (isKnown && done.isConstant()) {
      unrollFrom(done.constant);
    } else if (ranges_.alignmentOf(count) % unrolling.factor != 0) {
      addFor(loop, done, count - done, 1);
    }
  }
  runIteration(loop, count, false);
}

/// Runs `times * factor` iterations, from `first` on.
void Coarsener::addFor(Ref loop, const Affine& first, const Affine& times, int factor) {
  if (times.isConstant() && times.constant == 0) return;
  const Bounds bounds = ranges_.boundsOf(times);
  const std::optional<Samples> samples = ranges_.samplesOf(times);
  const Type type = bounds.isWithin({0, INT32_MAX}) ? Type::I32 : Type::I64;
  const Ref end = algebra_.valueOf({type, true, times.constant, times.terms});
  const Refs firsts = phiValues(loop);

  builder_.open(
      {.op = Op::For,
       .operands = {end},
       .weight = samples ? double(samples->values[sampledWarps]) : usualIterations / factor});
  const Ref counter = builder_.add(Op::Iteration, type, {});
  if (bounds.isWithin({0, INT64_MAX}))
    builder_[counter].range = {0, std::int64_t(std::max<WideInt>(bounds.most - 1, 0))};
  const Refs phis = addPhis(builder_, firsts);
  setPhis(loop, phis);
  for (int copy = 0; copy < factor; ++copy) {
    runIteration(loop, first + Affine::of(Type::I64, counter) * factor + copy, true);
    advancePhis(loop);
  }
  closePhis(builder_, phis, phiValues(loop));
  builder_.close();
  setPhis(loop, phis);
}

void Coarsener::runUncounted(Ref loop) {
  const Instruction& opener = source_[loop];
  const Ref repeat = opener.end;
  const bool diverges = setsOf(repeat).size() > 1;

  // Where items leave at different times: which are still running, and what the others left with.
  Refs running = diverges ? masksOf(opener.operand(0), varianceOf(repeat)) : Refs();
  Refs kept;
  for (const Ref result : diverges ? source_.childrenOf(loop, Op::Result) : Refs())
    kept.insert(kept.end(), setsOf(result).size(), builder_.constant(source_[result].type, 0));
  const Refs firsts = phiValues(loop);

  builder_.open({.op = Op::Loop,
                 .type = Type::Bool,
                 .operands = {always},
                 .weight = usualIterations * (diverges ? divergencePenalty : 1)});
  running = addPhis(builder_, running);
  kept = addPhis(builder_, kept);
  const Refs phis = addPhis(builder_, firsts);
  setPhis(loop, phis);
  // No loop repeats so often that this is false.
  const Ref counter = builder_.add(
      {.op = Op::Iteration, .type = Type::I64, .range = Range{0, std::int64_t{1} << 56}});
  const auto isRunning = [&](const ItemPlace& item) {
    return diverges ? running[sets_.setOf(item, varianceOf(repeat))] : always;
  };
  for (std::size_t set = 0; const ItemPlace& item : setsOf(loop))
    valuesOf(loop)[set++] = Affine::of(
        Type::Bool, builder_.both(valueOf(opener.operand(0), item).atom(), isRunning(item)));
  builder_.assumeTrue(masksOf(loop, 0).front());
  runIteration(loop, Affine::of(Type::I64, counter), std::nullopt);

  Refs goesOn;
  for (const ItemPlace& item : setsOf(repeat))
    goesOn.push_back(
        builder_.both(isRunning(item), valueOf(source_[repeat].operand(0), item).atom()));
  if (diverges) closePhis(builder_, kept, keepResults(loop, running, kept));
  closePhis(builder_, running, goesOn);
  const Ref repeats = builder_.anyOf(goesOn);
  advancePhis(loop);
  closePhis(builder_, phis, phiValues(loop));
  builder_.close(repeats);
  setPhis(loop, phis);
}

/// An item that is running takes this iteration's values as its results. Another keeps its own.
Refs Coarsener::keepResults(Ref loop, const Refs& running, const Refs& kept) {
  Refs latest;
  for (const Ref result : source_.childrenOf(loop, Op::Result)) {
    const Type type = source_[result].type;
    for (std::size_t set = 0; const ItemPlace& item : setsOf(result)) {
      latest.push_back(algebra_.valueOf(algebra_.select(
          running[sets_.setOf(item, varianceOf(source_[loop].end))],
          valueOf(source_[result].operand(0), item), Affine::of(type, kept[latest.size()]))));
      valuesOf(result)[set++] = Affine::of(type, latest.back());
    }
  }
  return latest;
}

void Coarsener::checkLength() const {
  if (builder_.kernel().size() <= setting_.mostInstructions &&
      work_ <= workPerInstruction * std::size_t(setting_.mostInstructions))
    return;
  if (!fullLoops_.empty()) throw TooLong{fullLoops_.front()};
  const auto longest = std::ranges::max_element(lengthByFullLoop_, {},
                                                [](const auto& entry) { return entry.second; });
  throw TooLong{longest != lengthByFullLoop_.end() ? longest->first : none};
}

} // namespace kiln::detail::ir
