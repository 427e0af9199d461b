#include "queue/fusible_kernel.hpp"

#include "ir/text.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Its parameter, or -1. Items only record their failures there, in any order.
std::int32_t reportOf(const Variant& variant) {
  const auto found = std::ranges::find(variant.arguments, ArgumentKind::Report, &Argument::kind);
  return found != variant.arguments.end() ? std::int32_t(found - variant.arguments.begin()) : -1;
}

} // namespace

FusibleKernel::FusibleKernel(const KernelDescriptor& descriptor)
    : name(descriptor.name),
      code(ir::parse(descriptor.standInText != nullptr ? descriptor.standInText
                                                       : descriptor.mergeable.text)),
      accesses(code, reportOf(descriptor.plain)), standsIn(descriptor.standInText != nullptr),
      fastMath(descriptor.fastMath), usesDouble(descriptor.usesDouble),
      usesLongAtomics(descriptor.usesLongAtomics), privateBytes(descriptor.plain.privateBytes),
      constantBytes(descriptor.plain.constantBytes) {}

const char* FusibleKernel::obstacleTo(const KernelDescriptor& descriptor, const Variant& variant) {
  if (descriptor.mergeable.text == nullptr && descriptor.standInText == nullptr)
    return descriptor.mergeable.obstacle != nullptr ? descriptor.mergeable.obstacle
                                                    : "it has no IR";
  if (&variant == &descriptor.checked) return "its indices are checked";
  return &variant != &descriptor.plain ? "its data overlaps" : nullptr;
}

} // namespace kiln::detail
