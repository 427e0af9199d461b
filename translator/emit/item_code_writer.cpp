#include "emit/item_code_writer.hpp"

#include "emit/c_types.hpp"
#include "emit/expressions.hpp"
#include "emit/opencl_writer.hpp"
#include "merge/accumulation.hpp"
#include "merge/step_builder.hpp"
#include "merge/variance.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Op;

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
    if (const AtomicRMWInst* update = onlyUpdateOf(array, steps_, variant_)) {
      // The operand must be a variable, even if this update's is a constant.
      const unique_value general(update->clone());
      cast<User>(*general).setOperand(1, const_cast<AtomicRMWInst*>(update));
      item.accumulate = keep(expressions_.pattern(cast<Instruction>(*general)));
      item.element = scalarOf(*update->getType());
      item.identity = identityOf(*update)->getSExtValue();
    }
    return item;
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
