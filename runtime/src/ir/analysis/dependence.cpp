#include "ir/analysis/dependence.hpp"

#include <utility>

namespace kiln::detail::ir {

namespace {

class VarianceFinder {
public:
  VarianceFinder(const Kernel& kernel, Compared compared)
      : kernel_(kernel), compared_(compared), known_(std::size_t(kernel.size())),
        contents_(kernel.arrays.size()) {}

  std::vector<Dimensions> find() && {
    for (bool hasGrown = true; hasGrown;) {
      hasGrown = false;
      for (std::size_t index = 0; const Instruction& each : kernel_) {
        const Dimensions varies = visit(each);
        hasGrown |= std::exchange(known_[index++], varies) != varies;
      }
    }
    return std::move(known_);
  }

private:
  [[nodiscard]] Dimensions of(Ref ref) const { return known_[std::size_t(ref)]; }

  [[nodiscard]] bool isComparedId(Op op) const {
    return op == Op::GlobalId || (op == Op::LocalId && compared_ != Compared::OneLocalId) ||
           (op == Op::GroupId && compared_ != Compared::OneGroup);
  }

  Dimensions visit(const Instruction& each) {
    if (isComparedId(each.op)) return Dimensions(1U << each.number);
    if (each.op == Op::Loop) return of(each.operand(0)) | of(each.end);
    Dimensions varies = each.op == Op::Result ? of(kernel_[each.parent].end) : 0;
    each.forEachUse([&](Ref used) { varies |= of(used); });
    if (kernel_.isPure(each) || each.operation().effect == Effect::Positional ||
        each.has(Instruction::perThread))
      return varies;
    // An item sees its own stores, even where the items agree on the place.
    if (compared_ == Compared::AnyItems || !each.isAccess() ||
        kernel_.arrayOf(each).space != Space::Local)
      return everyDimension;
    if (each.isAtomic()) varies = everyDimension;
    if (compared_ == Compared::OneGroup) return varies;
    Dimensions& contents = contents_[std::size_t(each.array)];
    if (each.op != Op::Load) contents |= varies | of(kernel_[each.parent].operand(0));
    return varies | contents;
  }

  const Kernel& kernel_;
  Compared compared_;
  std::vector<Dimensions> known_;
  /// By array, for those in local memory.
  std::vector<Dimensions> contents_;
};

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

std::vector<Dimensions> findVariance(const Kernel& kernel, Compared compared) {
  return VarianceFinder(kernel, compared).find();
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
