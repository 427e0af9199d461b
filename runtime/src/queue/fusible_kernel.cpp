#include "queue/fusible_kernel.hpp"

#include "ir/text.hpp"
#include "plan/layout.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

/// Null if there is none.
const char* textToFuse(const KernelDescriptor& descriptor) {
  return descriptor.standInText != nullptr ? descriptor.standInText : descriptor.mergeable.text;
}

/// Its parameter, or -1. Items only record their failures there, in any order.
std::int32_t reportOf(const Variant& variant) {
  const auto found = std::ranges::find(variant.arguments, ArgumentKind::Report, &Argument::kind);
  return found != variant.arguments.end() ? std::int32_t(found - variant.arguments.begin()) : -1;
}

} // namespace

FusibleKernel::FusibleKernel(const KernelDescriptor& descriptor)
    : name(descriptor.name), code(ir::parse(textToFuse(descriptor))),
      accesses(code, reportOf(descriptor.plain)), standsIn(descriptor.standInText != nullptr),
      fastMath(descriptor.fastMath), usesDouble(descriptor.usesDouble),
      usesLongAtomics(descriptor.usesLongAtomics), privateBytes(descriptor.plain.privateBytes),
      constantBytes(descriptor.plain.constantBytes) {}

const char* FusibleKernel::obstacleTo(const KernelDescriptor& descriptor, const Variant& variant) {
  if (descriptor.usesGroups && descriptor.standInText == nullptr) return "it uses groups";
  return obstacleToRewriting(descriptor, textToFuse(descriptor), variant);
}

} // namespace kiln::detail
