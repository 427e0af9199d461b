#include "ir/bounds/meeting.hpp"

#include "ir/bounds/diophantine.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

using Step = Lattice::Step;

/// Of the offsets of all its bytes, and of the rest of their stretches of `grain`.
Bounds hullOf(const PlacedReach& placed, std::int64_t grain) {
  const Span& offsets = placed.reach.offsets;
  return {floorDivide(placed.start + offsets.least, grain) * grain,
          (floorDivide(placed.start + offsets.most + placed.size - 1, grain) + 1) * grain - 1};
}

/// Says that a byte of one access, less a byte of another, is 0.
class Equation {
public:
  void addStep(Step step, bool isDistance = false) {
    if (step.stride < 0) step = {-step.stride, -step.most, -step.least, step.axis};
    const std::span known(unknowns_.data(), count_);
    // Two multiples of one stride add up to any multiple between their sums.
    const auto same = std::ranges::find_if(known, [&](const Unknown& other) {
      return other.stride == step.stride && !other.isDistance && !isDistance;
    });
    if (same != known.end()) {
      same->least += step.least;
      same->most += step.most;
    } else if (step.stride == 0 || count_ == unknowns_.size()) {
      isBeyondSolving_ = true;
    } else {
      unknowns_[count_++] = {step.stride, step.least, step.most, isDistance};
    }
  }

  void subtractStep(const Step& step) { addStep({-step.stride, step.least, step.most, step.axis}); }

  /// Each side is its steps, plus a value within its bounds.
  bool mayHold(const Bounds& added, const Bounds& subtracted, bool needsDistance) {
    return isBeyondSolving_ ||
           maySumTo({unknowns_.data(), count_}, std::int64_t(subtracted.least - added.most),
                    std::int64_t(subtracted.most - added.least), needsDistance);
  }

private:
  std::array<Unknown, 12> unknowns_{};
  std::size_t count_ = 0;
  bool isBeyondSolving_ = false;
};

/// Where its bytes lie when every multiple is 0.
Bounds bytesAtOrigin(const PlacedReach& placed, const Lattice& lattice) {
  const WideInt first = WideInt{placed.start} + lattice.origin;
  return {first, first + placed.size - 1};
}

/// Null if the offset does not follow the axis.
const Step* stepAlong(const Lattice& lattice, Axis axis) {
  const auto found = std::ranges::find(lattice.steps, axis, &Step::axis);
  return found != lattice.steps.end() ? &*found : nullptr;
}

} // namespace

bool mayMeet(const PlacedReach& first, const PlacedReach& second, std::int64_t grain) {
  if (!first.reach.lattice || !second.reach.lattice) return true;
  const Bounds own = hullOf(first, grain);
  const Bounds other = hullOf(second, 1);
  if (own.most < other.least || other.most < own.least) return false;

  Equation equation;
  Bounds run = bytesAtOrigin(first, *first.reach.lattice);
  for (const Step& step : first.reach.lattice->steps) {
    if (step.stride % grain == 0) {
      equation.addStep(step);
    } else {
      run.least += WideInt{step.stride} * (step.stride > 0 ? step.least : step.most);
      run.most += WideInt{step.stride} * (step.stride > 0 ? step.most : step.least);
    }
  }
  run = {floorDivide(run.least, grain) * grain, (floorDivide(run.most, grain) + 1) * grain - 1};
  for (const Step& step : second.reach.lattice->steps) equation.subtractStep(step);
  return equation.mayHold(run, bytesAtOrigin(second, *second.reach.lattice), false);
}

bool mayMeetAcross(const PlacedReach& first, const PlacedReach& second,
                   std::span<const Axis> axes) {
  if (!first.reach.lattice || !second.reach.lattice) return true;
  const Lattice& left = *first.reach.lattice;
  const Lattice& right = *second.reach.lattice;
  Equation equation;
  for (const Axis axis : axes) {
    const Step* const own = stepAlong(left, axis);
    const Step* const other = stepAlong(right, axis);
    if (own == nullptr || other == nullptr || own->stride != other->stride)
      return mayMeet(first, second);
    equation.addStep({own->stride, own->least - other->most, own->most - other->least, axis}, true);
  }
  const auto isLeftOver = [&](const Step& step) {
    return std::ranges::count(axes, step.axis) == 0;
  };
  for (const Step& step : left.steps) {
    if (isLeftOver(step)) equation.addStep(step);
  }
  for (const Step& step : right.steps) {
    if (isLeftOver(step)) equation.subtractStep(step);
  }
  return equation.mayHold(bytesAtOrigin(first, left), bytesAtOrigin(second, right), true);
}

} // namespace kiln::detail::ir
