#include "merge/passes/keep_rounding.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/builder.hpp"

namespace kiln::detail::ir {

namespace {

/// What a compiler can work out in every iteration, if it unrolls the loops whose counts it knows
/// and reads the tables.
std::vector<bool> findFixed(const Kernel& kernel) {
  std::vector<bool> isFixed(std::size_t(kernel.size()), true);
  const auto of = [&](Ref ref) { return ref != none && isFixed[std::size_t(ref)]; };
  for (bool hasShrunk = true; hasShrunk;) {
    hasShrunk = false;
    for (Ref ref = 0; ref < kernel.size(); ++ref) {
      const Instruction& each = kernel[ref];
      bool stays =
          each.op != Op::Argument && each.operation().family != Family::Query &&
          (!each.isAccess() || kernel.arrayOf(each).space == Space::Table) &&
          ((each.op != Op::Phi && each.op != Op::Iteration) || of(kernel[each.parent].operand(1)));
      each.forEachUse([&](Ref used) { stays = stays && of(used); });
      hasShrunk |= of(ref) && !stays;
      isFixed[std::size_t(ref)] = of(ref) && stays;
    }
  }
  return isFixed;
}

} // namespace

void hideOperands(Kernel& kernel) {
  const std::vector<bool> isFixed = findFixed(kernel);
  Rewriter out(kernel);
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    if (kernel[ref].operation().family != Family::Inexact) {
      out.copy(ref);
      continue;
    }
    Instruction call = kernel[ref];
    call.mapUses([&](Ref used) {
      const Ref value = out.replacementOf(used);
      return isFixed[std::size_t(used)] ? value : out.add(Op::Opaque, kernel[used].type, {value});
    });
    out.replace(ref, out.add(std::move(call)));
  }
  kernel = std::move(out).finish();
}

void exposeOperands(Kernel& kernel) {
  if (!kernel.contains(Op::Opaque)) return;
  const std::vector<bool> isFoldable = findFoldable(kernel);
  for (Ref ref = 0; ref < kernel.size(); ++ref) {
    kernel[ref].mapUses([&](Ref used) {
      const Ref hidden = kernel[used].op == Op::Opaque ? kernel[used].operand(0) : none;
      return hidden != none && !isFoldable[std::size_t(hidden)] ? hidden : used;
    });
  }
}

} // namespace kiln::detail::ir
