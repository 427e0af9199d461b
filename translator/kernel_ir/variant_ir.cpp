#include "kernel_ir/variant_ir.hpp"

#include "ir/analysis/dependence.hpp"
#include "ir/text.hpp"
#include "ir/verify.hpp"
#include "kernel_ir/if_conversion.hpp"
#include "model/ir.hpp"
#include "model/refusal.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::ArgumentKind;
using ir::Op;
using ir::Ref;

/// Several copies of a larger body would not fit a GPU's instruction cache.
constexpr unsigned mostMergedInstructions = 2000;
constexpr const char* tooLong = "it is too long";

/// An identifier that starts with a letter, as the runtime's own arrays' names start with a digit.
std::string uniqueName(StringRef wanted, StringSet<>& taken) {
  constexpr std::size_t longest = 32;
  std::string stem;
  for (const char character : wanted.take_back(longest))
    if (stem.empty() ? isAlpha(character) : isAlnum(character) || stem.back() != '_')
      stem += isAlnum(character) ? character : '_';
  std::string name = stem.empty() ? "v" : stem;
  while (!taken.insert(name).second) name += std::to_string(taken.size());
  return name;
}

ir::Interface describeInterface(const LoweredKernel& lowered, const LoweredVariant& variant,
                                const std::string& entry) {
  ir::Interface interface{entry};
  interface.sizes.resize(lowered.guardedDims, -1);
  StringSet<> taken;
  DenseMap<const Value*, std::int32_t> parameters;
  for (const auto& [index, parameter] : enumerate(variant.parameters)) {
    const detail::Argument& argument = parameter.argument;
    const Type& type = *parameter.placeholder->getType();
    interface.parameters.push_back({uniqueName(parameter.name, taken),
                                    type.isPointerTy() ? ir::Type::Void : typeOf(type),
                                    argument.kind == ArgumentKind::Pass});
    parameters[parameter.placeholder] = std::int32_t(index);
    if (argument.kind == ArgumentKind::GlobalSize && argument.index < lowered.guardedDims)
      interface.sizes[argument.index] = std::int32_t(index);
  }
  for (const Array& array : variant.arrays) {
    ir::Array& made = interface.arrays.emplace_back();
    made.space = spaceOf(array.space);
    made.isWritten = array.isWritten || array.space == Space::Private;
    if (const auto parameter = parameters.find(array.placeholder); parameter != parameters.end()) {
      made.parameter = parameter->second;
      made.name = interface.parameters[made.parameter].name;
    } else {
      made.name = uniqueName(array.name, taken);
      made.size = std::int64_t(array.size);
      made.bytes = array.bytes;
    }
  }
  return interface;
}

const char* obstacleToIr(const LoweredVariant& variant, bool isForBounds) {
  Function& function = *variant.function;
  const bool mayHaveCoverage =
      any_of(variant.uses, [](const detail::Use& use) { return use.written && !use.read; });
  if (!isForBounds && function.getInstructionCount() > VariantIr::mostInstructions &&
      !mayHaveCoverage)
    return tooLong;
  if (!isForBounds &&
      any_of(instructions(function), [](const Instruction& each) { return each.isVolatile(); }))
    return "it uses volatile memory";
  ReversePostOrderTraversal<const Function*> order(&function);
  const DominatorTree dominators(function);
  if (containsIrreducibleCFG<const BasicBlock*>(order, LoopInfo(dominators)))
    return "it has a loop with more than one entry";
  return nullptr;
}

/// Whether the atomic's loop only tries again with what that compare-exchange saw, until it
/// succeeds. One item gets through in each iteration, whatever the others do.
bool isRetry(const ir::Kernel& code, Ref atomic) {
  const Ref loop = code[code[atomic].parent].operand(0);
  const Ref guess = code[atomic].operand(1);
  if (code[atomic].op != Op::AtomicCompareExchange || code[guess].op != Op::Phi ||
      code[guess].parent != loop || code[guess].operand(1) != atomic)
    return false;
  const ir::Instruction& repeats = code[code[code[loop].end].operand(0)];
  if (repeats.op != Op::Not) return false;
  const ir::Instruction& test = code[repeats.operand(0)];
  return test.op == Op::Equal && is_contained(test.operands, guess) &&
         is_contained(test.operands, atomic);
}

/// In lockstep, an item that waited for its neighbour would wait for ever.
bool mayWait(const ir::Kernel& code, const LoweredVariant& variant) {
  const std::vector<bool> isUsed = ir::findUsed(code);
  for (Ref ref = 0; ref < code.size(); ++ref) {
    const ir::Instruction& each = code[ref];
    if (!each.isAtomic() || !isUsed[ref]) continue;
    // An item that fails tries once to record itself.
    if (each.op == Op::AtomicCompareExchange && isReport(variant.arrays[each.array])) continue;
    Ref loop = code[each.parent].parent;
    if (isRetry(code, ref)) loop = code[loop].parent;
    for (; loop != ir::none; loop = code[loop].parent)
      if (code[loop].operand(1) == ir::none) return true;
  }
  return false;
}

bool usesGroupFunctions(const LoweredVariant& variant) {
  return any_of(variant.parameters, [](const Parameter& parameter) {
    return parameter.argument.kind == ArgumentKind::GroupScratch;
  });
}

} // namespace

VariantIr::VariantIr(const LoweredKernel& lowered, const std::string& entry, Use use)
    : length_(lowered.plain().function->getInstructionCount()), worksAlone_(lowered.worksAlone),
      usesGroupFunctions_(usesGroupFunctions(lowered.plain())),
      whyNoCode_(obstacleToIr(lowered.plain(), use == Use::BoundsOnly)) {
  if (whyNoCode_) return;
  const LoweredVariant& variant = lowered.plain();
  InstructionBuilder builder(variant, describeInterface(lowered, variant, entry),
                             use == Use::BoundsOnly);
  ifConvert(*variant.function, builder,
            use == Use::BoundsOnly        ? LoopFacts::CountOrLimit
            : length_ <= mostInstructions ? LoopFacts::Count
                                          : LoopFacts::None);
  sources_ = builder.findSources();
  code_ = std::move(builder.kernel());
  ir::verifyPredicated(code_);
  mayWait_ = mayWait(code_, variant);
}

std::string writeStandInIr(const LoweredKernel& lowered, const std::string& entry) try {
  const LoweredVariant& variant = lowered.plain();
  if (!variant.failureSites.empty() || !variant.printFormats.empty()) return "";
  const VariantIr made(lowered, entry);
  return made.obstacleToLockstep(mostMergedInstructions) ? "" : ir::print(*made.code());
} catch (const ir::InvalidKernel& error) {
  throw Refusal(Problem::Internal, error.what());
}

void removeStandIns(LoweredKernel& lowered) {
  for (CallInst* promise : callsOf(*lowered.plain().function, withinFunction))
    replaceInstruction(*promise, Builder(promise).CreateFreeze(promise->getArgOperand(0)));
}

bool VariantIr::isShort() const { return code() && length_ <= mostMergedInstructions; }

const char* VariantIr::obstacleToLockstep(unsigned limit) const {
  if (code_.contains(Op::Fence)) return "it uses a fence, or an atomic that is not relaxed";
  if (length_ > limit) return tooLong;
  return mayWait_ ? "it may wait for another item, in a loop with an atomic" : whyNoCode_;
}

const char* VariantIr::obstacleToMerging() const {
  if (worksAlone_) return "each of its items needs a thread of its own";
  if (usesGroupFunctions_ || code_.contains(Op::Shuffle) || code_.contains(Op::ShuffleWidth))
    return "it uses a group function";
  return obstacleToLockstep(mostMergedInstructions);
}

} // namespace kiln::translator
