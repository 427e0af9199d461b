#include "ir/analysis/dependence.hpp"

#include <utility>

namespace kiln::detail::ir {

namespace {

Dimensions varianceOf(const Kernel& kernel, const Instruction& each,
                      const std::vector<Dimensions>& known) {
  const auto of = [&](Ref ref) { return known[std::size_t(ref)]; };
  if (each.op == Op::GlobalId || each.op == Op::LocalId || each.op == Op::GroupId)
    return Dimensions(1U << each.number);
  // An item sees its own stores, even where the items agree on the place.
  if (!kernel.isPure(each) && each.operation().effect != Effect::Positional) return everyDimension;
  if (each.op == Op::Loop) return of(each.operand(0)) | of(each.end);
  Dimensions varies = each.op == Op::Result ? of(kernel[each.parent].end) : 0;
  each.forEachUse([&](Ref used) { varies |= of(used); });
  return varies;
}

/// Marks the pending instructions, and those that marked ones use where `goesOn`.
template <class Test>
std::vector<bool> markUses(const Kernel& kernel, Refs pending, const Test& goesOn) {
  std::vector<bool> isMarked(std::size_t(kernel.size()));
  while (!pending.empty()) {
    const Ref ref = pending.back();
    pending.pop_back();
    if (isMarked[std::size_t(ref)]) continue;
    isMarked[std::size_t(ref)] = true;
    if (goesOn(kernel[ref])) kernel[ref].forEachUse([&](Ref used) { pending.push_back(used); });
  }
  return isMarked;
}

} // namespace

std::vector<Dimensions> findVariance(const Kernel& kernel) {
  std::vector<Dimensions> known(std::size_t(kernel.size()));
  for (bool hasGrown = true; hasGrown;) {
    hasGrown = false;
    for (std::size_t index = 0; const Instruction& each : kernel) {
      const Dimensions varies = varianceOf(kernel, each, known);
      hasGrown |= std::exchange(known[index++], varies) != varies;
    }
  }
  return known;
}

std::vector<bool> findIndices(const Kernel& kernel) {
  Refs roots;
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    const Instruction& each = kernel[ref];
    if (each.isAccess()) roots.push_back(each.operand(0));
    if (each.op == Op::Loop && each.operand(1) != none) roots.push_back(each.operand(1));
    if (each.op == Op::Equal || each.op == Op::SignedLess || each.op == Op::UnsignedLess)
      roots.push_back(ref);
  }
  return markUses(kernel, std::move(roots), [&](const Instruction& each) {
    return kernel.isArithmetic(each) || each.operation().family == Family::Flow;
  });
}

std::vector<bool> findLive(const Kernel& kernel,
                           const std::function<bool(const Instruction&)>& isRoot) {
  Refs roots{never, always};
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    if (isRoot(kernel[ref])) roots.push_back(ref);
  }
  return markUses(kernel, std::move(roots), [](const Instruction&) { return true; });
}

bool hasEffect(const Instruction& instruction) {
  const Effect effect = instruction.operation().effect;
  return effect == Effect::Writes || effect == Effect::Synchronises || instruction.opensRegion() ||
         instruction.closesRegion() || instruction.op == Op::Assume;
}

std::vector<bool> findUsed(const Kernel& kernel) {
  std::vector<bool> isUsed(std::size_t(kernel.size()));
  for (const Instruction& each : kernel)
    each.forEachUse([&](Ref used) { isUsed[std::size_t(used)] = true; });
  return isUsed;
}

std::vector<bool> findFoldable(const Kernel& kernel) {
  std::vector<bool> known;
  for (const Instruction& each : kernel) {
    const Family family = each.operation().family;
    bool isFoldable = each.op != Op::Argument && each.op != Op::Opaque && each.op != Op::Seal &&
                      family != Family::Query && family != Family::Collective;
    if (each.isAccess()) {
      const Space space = kernel.arrayOf(each).space;
      isFoldable = !each.isAtomic() && (space == Space::Table || space == Space::Private);
    }
    if (each.op == Op::Phi) {
      isFoldable = known[std::size_t(each.operand(0))];
    } else if (each.op == Op::Iteration) {
      isFoldable = known[std::size_t(each.parent)];
    } else {
      each.forEachUse([&](Ref used) { isFoldable = isFoldable && known[std::size_t(used)]; });
    }
    known.push_back(isFoldable);
  }
  return known;
}

} // namespace kiln::detail::ir
