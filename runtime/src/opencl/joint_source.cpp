#include "opencl/joint_source.hpp"

#include "support/text.hpp"

namespace kiln::detail {

bool canBeJoined(const ClDevice& device, const KernelDescriptor& kernel) {
  // All of a program's tables have to fit constant memory together.
  return !kernel.fileScopeNames.empty() && kernel.plain.constantBytes == 0 &&
         (device.hasDouble || !kernel.usesDouble) &&
         (device.traits.hasLongAtomics || !kernel.usesLongAtomics);
}

JointSource joinSources(std::span<const KernelDescriptor* const> kernels) {
  JointSource joint;
  for (const KernelDescriptor* kernel : kernels) {
    const std::string prefix = concat("kiln_k", joint.entries.size(), "_");
    joint.entries.push_back(prefix + kernel->entry);
    for (const char* name : kernel->fileScopeNames)
      joint.text += concat("#define ", name, " ", prefix, name, "\n");
    joint.text += kernel->plain.source;
    for (const char* name : kernel->fileScopeNames) joint.text += concat("#undef ", name, "\n");
  }
  return joint;
}

} // namespace kiln::detail
