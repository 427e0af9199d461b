#include "merge/mark_steps.hpp"

#include "merge/variance.hpp"
#include "model/ir.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;
using detail::Step;

void markIndex(LinearKernel& steps, std::int32_t first) {
  SmallVector<std::int32_t> pending{first};
  while (!pending.empty()) {
    const std::int32_t index = pending.pop_back_val();
    if (index == Step::none || (steps[index].flags & Step::isIndex) != 0) continue;
    LinearStep& step = steps[index];
    step.flags |= Step::isIndex;
    if (step.op != Op::Expression && !step.isAccess()) append_range(pending, step.operands());
  }
}

bool isInexact(const LinearStep& step) {
  const std::optional<OpenClCall> callee = step.origin ? asOpenClCall(*step.origin) : std::nullopt;
  return callee && step.type >= detail::Scalar::Float &&
         !is_contained({"ceil", "copysign", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod",
                        "ldexp", "logb", "nextafter", "remainder", "rint", "round", "trunc"},
                       callee->name);
}

/// A compiler may unroll a loop whose count it knows, and read a table.
void markFixed(LinearKernel& steps, const LoweredVariant& variant) {
  const auto isFixed = [&](std::int32_t index) {
    return index == Step::none || (steps[index].flags & Step::isFixed) != 0;
  };
  const auto isCounted = [&](std::int64_t loop) {
    return steps[loop].c != Step::none && isFixed(steps[loop].c);
  };
  for (LinearStep& step : steps) step.flags |= Step::isFixed;
  for (bool hasShrunk = true; hasShrunk;) {
    hasShrunk = false;
    std::int64_t lastLoop = 0;
    for (const auto& [index, step] : enumerate(steps)) {
      if (step.op == Op::Loop) lastLoop = std::int64_t(index);
      const bool stays = all_of(step.operands(), isFixed) && step.op != Op::Argument &&
                         step.op != Op::Id && (step.op != Op::Carried || isCounted(lastLoop)) &&
                         (step.op != Op::Induction || isCounted(step.number)) &&
                         (!step.isAccess() || arrayOf(step, variant).space == Space::Table);
      if (stays || (step.flags & Step::isFixed) == 0) continue;
      step.flags &= ~Step::isFixed;
      hasShrunk = true;
    }
  }
}

} // namespace

void markSteps(LinearKernel& steps, const LoweredVariant& variant) {
  for (const auto& [index, step] : enumerate(steps)) {
    if (step.isAccess()) markIndex(steps, step.a);
    if (step.op == Op::Loop) markIndex(steps, step.c);
    if (step.op == Op::Less || step.op == Op::Equal) markIndex(steps, std::int32_t(index));
    if (isInexact(step)) step.flags |= Step::isInexact;
  }
  markFixed(steps, variant);
}

} // namespace kiln::translator
