#include "merge/lockstep.hpp"

#include "merge/masks.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// A shorter guard is not worth a branch, unless its items agree.
constexpr std::int64_t shortestSkippedGuard = 40;
constexpr double usualRounds = 32;
/// Items that leave a loop at different times all pay for the slowest, and for being masked.
constexpr double divergencePenalty = 3;
constexpr std::size_t workPerLine = 100;

std::int32_t endOf(const Step& guard) { return std::int32_t(guard.number); }

bool areAllSame(const std::vector<Sum>& values) {
  return std::ranges::all_of(values, [&](const Sum& value) { return value.isSameAs(values[0]); });
}

} // namespace

void Lockstep::runSteps(std::int32_t first, std::int32_t end) {
  const Listing::Region outer = listing_.region();
  for (std::int32_t index = first; index < end;) {
    const Step& step = stepAt(index);
    if (step.op == Op::Guard || step.op == Op::Loop) {
      runGuarded(index, outer);
      listing_.enter(outer);
      index = endOf(step);
    } else {
      runStep(index++);
    }
  }
  checkLength();
}

void Lockstep::runGuarded(std::int32_t index, Listing::Region outer) {
  const Step& step = stepAt(index);
  const Listing::Region dominator = step.b != Step::none ? regions_[step.b] : outer;
  regions_[index] = dominator;
  const Ref any = masksOf(step.a, 0).front();
  if (any == Listing::never) {
    // What they held in an earlier round would do as rubbish, but might be out of scope.
    for (std::int32_t inner = index; inner < endOf(step); ++inner) {
      if (stepAt(inner).op != Op::Constant)
        std::ranges::fill(valuesOf(inner), arithmetic_.zero(stepAt(inner).type));
    }
    return;
  }
  const bool branches = any != Listing::always && endOf(step) > index + 1 &&
                        (step.op == Op::Loop || endOf(step) - index > shortestSkippedGuard ||
                         areAllSame(valuesOf(step.a)));
  if (branches) {
    accesses_.flush();
    listing_.open("if ($0)", {any});
    listing_.assumeTrue(any);
    listing_.enterNew(dominator);
    regions_[index] = listing_.region();
  } else {
    // These lines run even if the dominator was skipped, and then its values are not there.
    listing_.enter(any == Listing::always ? dominator : outer);
  }
  if (step.op == Op::Loop) {
    runLoop(index);
  } else {
    mask_ = step.a;
    runSteps(index + 1, endOf(step));
    mask_ = Step::none;
  }
  if (!branches) return;
  accesses_.flush();
  listing_.close();
}

/// Not those of inner loops.
std::vector<std::int32_t> Lockstep::stepsIn(std::int32_t loop, Op op) const {
  std::vector<std::int32_t> found;
  for (std::int32_t index = loop + 1; index < endOf(stepAt(loop));) {
    if (stepAt(index).op == op) found.push_back(index);
    index = stepAt(index).op == Op::Loop ? endOf(stepAt(index)) : index + 1;
  }
  return found;
}

void Lockstep::runLoop(std::int32_t loop) {
  const Step& step = stepAt(loop);
  const auto copy = [&](std::int32_t to, std::int32_t from) {
    for (std::size_t set = 0; const ItemPlace& item : sets_.firsts(stepAt(to).varies))
      valuesOf(to)[set++] = valueOf(from, item);
  };
  copy(loop, step.a);
  for (const std::int32_t carried : stepsIn(loop, Op::Carried)) copy(carried, stepAt(carried).a);

  const bool isCounted = step.c != Step::none && areAllSame(valuesOf(step.c));
  if (isCounted) {
    runCounted(loop, Sum(valuesOf(step.c).front()));
  } else {
    runUncounted(loop);
  }
  if (!isCounted && valuesOf(endOf(step) - 1).size() > 1) return;
  // All the items left together, so the last round's values are the results.
  for (const std::int32_t result : stepsIn(loop, Op::Result)) copy(result, stepAt(result).a);
}

void Lockstep::runRound(std::int32_t loop, Sum round, std::optional<bool> stays) {
  loops_[loop] = {std::move(round), stays};
  runSteps(loop + 1, endOf(stepAt(loop)));
}

void Lockstep::carryOver(std::int32_t loop) {
  const std::vector<std::int32_t> carried = stepsIn(loop, Op::Carried);
  std::vector<Values> next;
  for (const std::int32_t index : carried) {
    next.emplace_back();
    for (const ItemPlace& item : sets_.firsts(stepAt(index).varies))
      next.back().push_back(valueOf(stepAt(index).b, item));
  }
  for (std::size_t index = 0; index < carried.size(); ++index)
    valuesOf(carried[index]) = std::move(next[index]);
}

Refs Lockstep::carriedAsVariables(std::int32_t loop) {
  Refs variables;
  for (const std::int32_t index : stepsIn(loop, Op::Carried)) {
    for (const Ref first : linesOf(valuesOf(index))) {
      variables.push_back(listing_.variable(stepAt(index).type, first));
      listing_[variables.back()].laneStep = {(stepAt(index).varies & 1) * LaneStep::scattered,
                                             (stepAt(index).varies & 2) * LaneStep::scattered};
    }
  }
  setCarried(loop, variables);
  return variables;
}

void Lockstep::setCarried(std::int32_t loop, const Refs& variables) {
  auto next = variables.begin();
  for (const std::int32_t index : stepsIn(loop, Op::Carried)) {
    for (Sum& value : valuesOf(index)) value = Sum::of(stepAt(index).type, *next++);
  }
}

Refs Lockstep::carriedLines(std::int32_t loop) {
  Refs values;
  for (const std::int32_t index : stepsIn(loop, Op::Carried)) {
    for (const Ref line : linesOf(valuesOf(index))) values.push_back(line);
  }
  return values;
}

/// The rounds that go on to another are known not to leave, so they need no test.
void Lockstep::runCounted(std::int32_t loop, const Sum& count) {
  const Unrolling& unrolling = setting_.unrolling;
  const auto writeOut = [&](std::int64_t first) {
    for (std::int64_t round = first; round < count.constant; ++round) {
      runRound(loop, Sum::number(Scalar::Long, round), true);
      carryOver(loop);
    }
  };
  if (count.isConstant() && count.constant >= 0 && count.constant <= unrolling.mostWholeRounds &&
      !unrolling.keptLoops.contains(loop)) {
    const Ref start = listing_.size();
    wholeLoops_.push_back(loop);
    writeOut(0);
    wholeLoops_.pop_back();
    linesByWholeLoop_[loop] += listing_.size() - start;
  } else if (unrolling.rounds == 1 || !stepsIn(loop, Op::Loop).empty()) {
    runRepeated(loop, Sum(), count, 1);
  } else {
    constexpr std::uint8_t flags = Step::isIndex | Step::isUnsigned;
    const Sum rounds = Sum::number(Scalar::Long, unrolling.rounds);
    const Sum times = arithmetic_.divide(Op::Divide, count, rounds, flags, Listing::always);
    const Sum done = times * unrolling.rounds;
    runRepeated(loop, Sum(), times, unrolling.rounds);
    if (count.isConstant() && count.constant >= 0 && done.isConstant()) {
      writeOut(done.constant);
    } else if (knowledge_.about(count).alignment % unrolling.rounds != 0) {
      runRepeated(loop, done, count - done, 1);
    }
  }
  runRound(loop, count, false);
}

/// Rounds `first` to `first + times * rounds`, that one excluded.
void Lockstep::runRepeated(std::int32_t loop, const Sum& first, const Sum& times, int rounds) {
  if (times.isConstant() && times.constant == 0) return;
  const AtomInfo known = knowledge_.about(times);
  const bool isNarrow = known.bounds.isWithin({0, INT32_MAX});
  const Scalar type = isNarrow ? Scalar::Int : Scalar::Long;
  const Ref end = arithmetic_.lineOf({type, true, times.constant, times.terms});

  const Refs variables = carriedAsVariables(loop);
  const Ref counter = listing_.variable(type, arithmetic_.lineOf(Sum::number(type, 0)));
  listing_[counter].isFoldable = listing_[end].isFoldable;
  if (known.bounds.isWithin({0, INT64_MAX}))
    knowledge_.describe(counter, {{0, std::max<WideInt>(known.bounds.most - 1, 0)}});

  accesses_.flush();
  const Listing::Region outer = listing_.region();
  listing_.open(isNarrow ? "for (; $0 < $1; ++$0)" : "for (; $0 != $1; ++$0)", {counter, end},
                known.samples ? double(known.samples->at(sampledWarps)) : usualRounds / rounds);
  listing_.enterNew(outer);
  for (int round = 0; round < rounds; ++round) {
    runRound(loop, first + Sum::of(Scalar::Long, counter) * rounds + round, true);
    carryOver(loop);
  }
  accesses_.flush();
  listing_.assign(variables, carriedLines(loop));
  listing_.close();
  listing_.enter(outer);
  setCarried(loop, variables);
}

void Lockstep::runUncounted(std::int32_t loop) {
  const Step& step = stepAt(loop);
  const Step& repeat = stepAt(endOf(step) - 1);
  const std::vector<ItemPlace>& leavers = sets_.firsts(repeat.varies);
  const std::vector<std::int32_t> results = stepsIn(loop, Op::Result);
  const bool diverges = leavers.size() > 1;

  // Where items leave at different times: which are still running, and what the others left with.
  Refs running;
  Refs kept;
  if (diverges) {
    for (const Ref enters : masksOf(step.a, repeat.varies))
      running.push_back(listing_.variable(Scalar::Bool, enters));
    for (const std::int32_t result : results) {
      for (Sum& value : valuesOf(result)) {
        kept.push_back(
            listing_.variable(value.type, arithmetic_.lineOf(arithmetic_.zero(value.type))));
        listing_[kept.back()].isFoldable = false;
        value = Sum::of(value.type, kept.back());
      }
    }
  }
  const auto isRunning = [&](const ItemPlace& item) {
    return diverges ? running[sets_.setOf(item, repeat.varies)] : Listing::always;
  };
  Refs variables = carriedAsVariables(loop);
  const Ref counter = listing_.variable(Scalar::Long, arithmetic_.lineOf(Sum()));
  // No loop goes round so often that this is false.
  knowledge_.describe(counter, {{0, WideInt{1} << 56}});

  accesses_.flush();
  const Listing::Region outer = listing_.region();
  listing_.open("for (;; ++$0)", {counter}, usualRounds * (diverges ? divergencePenalty : 1));
  listing_.enterNew(outer);
  for (std::size_t set = 0; const ItemPlace& item : sets_.firsts(step.varies)) {
    valuesOf(loop)[set++] =
        Sum::of(Scalar::Bool, both(listing_, valueOf(step.a, item).atom(), isRunning(item)));
  }
  listing_.assumeTrue(masksOf(loop, 0).front());
  runRound(loop, Sum::of(Scalar::Long, counter), std::nullopt);
  accesses_.flush();

  Refs goesOn;
  for (const ItemPlace& item : leavers)
    goesOn.push_back(both(listing_, isRunning(item), valueOf(repeat.a, item).atom()));
  if (diverges) {
    Refs latest;
    for (const std::int32_t result : results) {
      for (const ItemPlace& item : sets_.firsts(stepAt(result).varies)) {
        latest.push_back(arithmetic_.lineOf(arithmetic_.select(
            isRunning(item), valueOf(stepAt(result).a, item), valueOf(result, item))));
      }
    }
    listing_.assign(kept, std::move(latest));
  }
  listing_.append(
      {CodeLine::Kind::Effect, Scalar::None, "if (!$0) break", {anyOf(listing_, goesOn)}});

  carryOver(loop);
  Refs next = carriedLines(loop);
  if (diverges) {
    variables.insert(variables.end(), running.begin(), running.end());
    next.insert(next.end(), goesOn.begin(), goesOn.end());
  }
  listing_.assign(variables, std::move(next));
  listing_.close();
  listing_.enter(outer);
  setCarried(loop, variables);
}

void Lockstep::checkLength() const {
  if (listing_.size() <= setting_.mostLines &&
      work_ <= workPerLine * std::size_t(setting_.mostLines))
    return;
  if (!wholeLoops_.empty()) throw TooLong{wholeLoops_.front()};
  const auto longest = std::ranges::max_element(linesByWholeLoop_, {},
                                                [](const auto& entry) { return entry.second; });
  throw TooLong{longest != linesByWholeLoop_.end() ? longest->first : Step::none};
}

} // namespace kiln::detail
