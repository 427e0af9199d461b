#include "merge/accumulation.hpp"

#include "merge/variance.hpp"

namespace kiln::translator {

using namespace llvm;

std::optional<APInt> identityOf(const AtomicRMWInst& update) {
  if (!update.getType()->isIntegerTy()) return std::nullopt;
  const unsigned width = update.getType()->getIntegerBitWidth();
  switch (update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
  case AtomicRMWInst::UMax: return APInt::getZero(width);
  case AtomicRMWInst::And:
  case AtomicRMWInst::UMin: return APInt::getAllOnes(width);
  case AtomicRMWInst::Max: return APInt::getSignedMinValue(width);
  case AtomicRMWInst::Min: return APInt::getSignedMaxValue(width);
  default: return std::nullopt;
  }
}

const AtomicRMWInst* onlyUpdateOf(const Array& array, const LinearKernel& steps,
                                  const LoweredVariant& variant) {
  const AtomicRMWInst* first = nullptr;
  if (array.space != Space::Global || array.region < 0) return nullptr;
  for (const LinearStep& step : steps) {
    if (!step.isAccess() || &arrayOf(step, variant) != &array) continue;
    const auto* update = dyn_cast<AtomicRMWInst>(step.origin);
    if (!update || !update->use_empty() || !identityOf(*update)) return nullptr;
    if (!first) first = update;
    if (update->getOperation() != first->getOperation() || update->getType() != first->getType())
      return nullptr;
  }
  return first;
}

} // namespace kiln::translator
