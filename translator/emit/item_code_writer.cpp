#include "emit/item_code_writer.hpp"

#include "emit/c_types.hpp"
#include "emit/expressions.hpp"
#include "emit/opencl_writer.hpp"
#include "merge/step_builder.hpp"
#include "merge/variance.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;

/// What leaves a value as it is, for an operation whose order does not matter.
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

class ItemCodeWriter {
public:
  ItemCodeWriter(const LinearKernel& steps, const LoweredVariant& variant)
      : steps_(steps), variant_(variant), spellings_(spellArrays(variant, namer_)),
        expressions_(variant, variables_, spellings_, namer_) {}

  WrittenItemCode write() {
    code_.preamble = writePrelude(variant_);
    for (const ArraySpelling& spelling : spellings_) code_.arrays.push_back(describe(spelling));
    for (const LinearStep& step : steps_) code_.steps.push_back(describe(step));
    return std::move(code_);
  }

private:
  const char* keep(std::string text) { return code_.texts->emplace_back(std::move(text)).c_str(); }

  [[nodiscard]] std::int32_t argumentOf(const Value* placeholder) const {
    const auto found = find_if(variant_.parameters, [&](const Parameter& parameter) {
      return parameter.placeholder == placeholder;
    });
    return found == variant_.parameters.end() ? -1
                                              : std::int32_t(found - variant_.parameters.begin());
  }

  detail::ItemArray describe(ArraySpelling spelling) {
    const Array& array = *spelling.array;
    detail::ItemArray item{};
    item.argument = argumentOf(array.placeholder);
    item.qualifiers = keep(spelling.qualifiers());
    item.isWritten = array.isWritten;
    if (array.space == Space::Private) item.privateBytes = array.size;
    if (array.space == Space::Table) {
      spelling.name = "table" + std::to_string(code_.arrays.size());
      item.table = keep(spelling.name);
      code_.preamble += spelling.definition() + "\n";
    }
    if (const AtomicRMWInst* update = onlyUpdateOf(array)) {
      // The operand must be a variable, even if this update's is a constant.
      const unique_value general(update->clone());
      cast<User>(*general).setOperand(1, const_cast<AtomicRMWInst*>(update));
      item.accumulate = keep(expressions_.pattern(cast<Instruction>(*general)));
      item.element = scalarOf(*update->getType());
      item.identity = identityOf(*update)->getSExtValue();
    }
    return item;
  }

  /// One of the accesses, if they are all alike, and could be applied later in any order.
  [[nodiscard]] const AtomicRMWInst* onlyUpdateOf(const Array& array) const {
    const AtomicRMWInst* first = nullptr;
    if (array.space != Space::Global || array.region < 0) return nullptr;
    for (const LinearStep& step : steps_) {
      if (!step.isAccess() || &arrayOf(step, variant_) != &array) continue;
      const auto* update = dyn_cast<AtomicRMWInst>(step.origin);
      if (!update || !update->use_empty() || !identityOf(*update)) return nullptr;
      if (!first) first = update;
      if (update->getOperation() != first->getOperation() || update->getType() != first->getType())
        return nullptr;
    }
    return first;
  }

  detail::Step describe(const LinearStep& linear) {
    detail::Step step = static_cast<const detail::Step&>(linear);
    if (linear.isAccess()) step.number = &arrayOf(linear, variant_) - variant_.arrays.data();
    if (step.op == Op::Argument) step.number = argumentOf(linear.origin);
    if (step.op == Op::Constant && linear.origin)
      step.text = keep("(" + literal(*cast<Constant>(linear.origin), false) + ")");
    if (step.op == Op::Expression || step.op == Op::Atomic)
      step.text = keep(expressions_.pattern(*cast<Instruction>(linear.origin)));
    return step;
  }

  const LinearKernel& steps_;
  const LoweredVariant& variant_;
  Namer namer_;
  Variables variables_;
  std::vector<ArraySpelling> spellings_;
  ExpressionWriter expressions_;
  WrittenItemCode code_;
};

} // namespace

WrittenItemCode writeItemCode(const Mergeable& mergeable, const LoweredVariant& variant) {
  if (mergeable.obstacle.empty()) return ItemCodeWriter(mergeable.steps, variant).write();
  WrittenItemCode code;
  code.obstacle = mergeable.obstacle;
  return code;
}

} // namespace kiln::translator
