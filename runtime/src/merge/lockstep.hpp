// Follows a kernel's steps for all the items of a block at once, and lists what has to be done.
// lockstep.cpp has the single steps, and lockstep_flow.cpp the guards and loops.
#pragma once

#include "merge/accesses.hpp"
#include "merge/items.hpp"

#include <set>

namespace kiln::detail {

struct Unrolling {
  /// A loop is written out whole if it is known to go round no more often than this,
  std::int64_t mostWholeRounds;
  /// unless its step is here.
  std::set<std::int32_t> keptLoops;
  /// Rounds at a time, for any other innermost loop with a count.
  int rounds;
};

/// The listing has grown past its limit.
struct TooLong {
  /// The loop that is most to blame for it by being written out whole, or `Step::none`.
  std::int32_t loop;
};

class Lockstep {
public:
  struct Setting {
    std::span<const Step> steps;
    std::span<const ArrayPlace> arrays;
    /// By argument; only scalars matter.
    std::vector<Sum> arguments;
    std::array<ItemAxis, 3> axes;
    Unrolling unrolling;
    Ref mostLines;
  };

  Lockstep(Listing& listing, Knowledge& knowledge, Setting setting);

  /// Throws `TooLong`.
  void run();

private:
  /// A step's value in each of its sets of items.
  using Values = std::vector<Sum>;

  struct LoopState {
    Sum round;
    /// What `Stays` is known to be in this round.
    std::optional<bool> stays;
  };

  [[nodiscard]] const Step& stepAt(std::int32_t index) const {
    return setting_.steps[std::size_t(index)];
  }
  Values& valuesOf(std::int32_t index) { return values_[std::size_t(index)]; }
  const Sum& valueOf(std::int32_t index, const ItemPlace& item) {
    return valuesOf(index)[sets_.setOf(item, stepAt(index).varies)];
  }
  Refs linesOf(const Values& values);
  /// For each set, whether any of its items has the mask.
  Refs masksOf(std::int32_t mask, std::uint8_t varies);

  void runStep(std::int32_t index);
  Sum compute(const Step& step, const ItemPlace& item, Ref mask);
  Ref expression(const Step& step, const ItemPlace& item);
  void access(std::int32_t index);
  Refs atomics(const Step& step, std::span<const Request> requests);

  void runSteps(std::int32_t first, std::int32_t end);
  void runGuarded(std::int32_t index, Listing::Region outer);
  void runLoop(std::int32_t loop);
  [[nodiscard]] std::vector<std::int32_t> stepsIn(std::int32_t loop, Op op) const;
  void runRound(std::int32_t loop, Sum round, std::optional<bool> stays);
  void carryOver(std::int32_t loop);
  Refs carriedAsVariables(std::int32_t loop);
  Refs carriedLines(std::int32_t loop);
  void setCarried(std::int32_t loop, const Refs& variables);
  void runCounted(std::int32_t loop, const Sum& count);
  void runRepeated(std::int32_t loop, const Sum& first, const Sum& times, int rounds);
  void runUncounted(std::int32_t loop);
  void checkLength() const;

  Listing& listing_;
  Knowledge& knowledge_;
  Setting setting_;
  ItemSets sets_;
  Arithmetic arithmetic_;
  Accesses accesses_;
  std::vector<Values> values_;
  /// The step that has the mask of the open guard.
  std::int32_t mask_ = Step::none;
  std::map<std::int32_t, Listing::Region> regions_;
  std::map<std::int32_t, LoopState> loops_;
  /// The loops that are being written out whole, outermost first, and the lines that others took.
  std::vector<std::int32_t> wholeLoops_;
  std::map<std::int32_t, Ref> linesByWholeLoop_;
  std::size_t work_ = 0;
};

} // namespace kiln::detail
