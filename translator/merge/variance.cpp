#include "merge/variance.hpp"

#include "model/ir.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;

constexpr std::uint8_t everyDimension = 7;

std::uint8_t varianceOf(const LinearKernel& steps, std::size_t index,
                        const LoweredVariant& variant) {
  const LinearStep& step = steps[index];
  const auto of = [&](std::int64_t operand) { return operand < 0 ? 0 : steps[operand].varies; };
  switch (step.op) {
  case Op::Id: return 1U << step.number;
  case Op::Load: {
    // An item sees its own stores, even where the items agree on the place.
    const Array& array = arrayOf(step, variant);
    return array.isWritten || array.space == Space::Private ? everyDimension : of(step.a);
  }
  case Op::Store:
  case Op::Atomic: return everyDimension;
  case Op::Guard: return of(step.a);
  case Op::Loop: return of(step.a) | of(step.number - 1);
  case Op::Result: {
    std::size_t repeat = index;
    while (steps[repeat].op != Op::Repeat) ++repeat;
    return of(step.a) | steps[repeat].varies;
  }
  default: return of(step.a) | of(step.b) | of(step.c);
  }
}

} // namespace

const Array& arrayOf(const LinearStep& access, const LoweredVariant& variant) {
  const auto& instruction = cast<Instruction>(*access.origin);
  const Value& array = arrayOfElement(*instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0));
  return *find_if(variant.arrays, [&](const Array& known) { return known.placeholder == &array; });
}

void findVariance(LinearKernel& steps, const LoweredVariant& variant) {
  for (bool hasGrown = true; hasGrown;) {
    hasGrown = false;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const std::uint8_t varies = varianceOf(steps, index, variant);
      hasGrown |= std::exchange(steps[index].varies, varies) != varies;
    }
  }
}

} // namespace kiln::translator
