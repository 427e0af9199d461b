#include "cpu/plan/variant_facts.hpp"

#include "kernel_ir/operations.hpp"
#include "model/ir.hpp"

namespace kiln::translator {
namespace {

using namespace llvm;
using detail::Addresses;

bool followsPointers(const LoweredKernel& lowered, const LoweredVariant& variant) {
  return any_of(variant.uses, [](const detail::Use& use) { return use.patched; }) ||
         any_of(variant.arrays, [&](const Array& array) {
           return array.region >= 0 && lowered.regions[array.region].isFamily;
         });
}

/// An open array's checks go by the tag too.
bool needsTags(const LoweredKernel& lowered, const LoweredVariant& variant) {
  return variant.hostTags == HostTags::Needed ||
         any_of(lowered.regions, std::mem_fn(&Region::isOpen));
}

} // namespace

Addresses addressesFor(const LoweredKernel& lowered) {
  if (followsPointers(lowered, lowered.plain())) return Addresses::Host;
  return needsTags(lowered, lowered.plain()) ? Addresses::Tagged : Addresses::Either;
}

const char* obstacleInData(const LoweredKernel& lowered, const LoweredVariant& variant) {
  if (!variant.printFormats.empty()) return "it prints";
  if (!followsPointers(lowered, variant)) return nullptr;
  if (variant.mode != Mode::Plain) return "it follows pointers that lie in its data";
  return needsTags(lowered, variant) ? "it must tell which array a pointer in its data leads to"
                                     : nullptr;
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
