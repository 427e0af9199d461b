#include "cpu/plan/variant_facts.hpp"

#include "kernel_ir/operations.hpp"
#include "model/ir.hpp"

namespace kiln::translator {

using namespace llvm;

const char* obstacleInData(const LoweredKernel& lowered, const LoweredVariant& variant) {
  if (!variant.printFormats.empty()) return "it prints";
  if (any_of(variant.uses, [](const detail::Use& use) { return use.patched; }) ||
      any_of(variant.arrays, [&](const Array& array) {
        return array.region >= 0 && lowered.regions[array.region].isFamily;
      }))
    return "it follows pointers that lie in its data";
  return nullptr;
}

bool hasBarriers(const LoweredVariant& variant) {
  return any_of(instructions(*variant.function), [](const Instruction& instruction) {
    return asOpenClCall(instruction) && operationOf(instruction).op == ir::Op::Barrier;
  });
}

bool hasAtomics(const LoweredVariant& variant) {
  return any_of(instructions(*variant.function), [&](const Instruction& instruction) {
    return instruction.isAtomic() && any_of(variant.arrays, [&](const Array& array) {
             return array.region >= 0 &&
                    array.placeholder == &arrayOfElement(*instruction.getOperand(0));
           });
  });
}

} // namespace kiln::translator
