// From a host object to what the translator said about it.
#pragma once

#include <kiln/kernel.hpp>

#include <string>
#include <typeinfo>

namespace kiln::detail {

/// Null for a kernel that the translator never saw. Anything short of an exact match is a
/// `DeviceError`.
const KernelDescriptor* findDescriptor(const Binding& binding);

/// The kernels of the unit that has this descriptor, which was found by this binding.
std::span<const KernelDescriptor> unitOf(const KernelDescriptor& descriptor,
                                         const Binding& binding);

/// A name for messages, valid as long as the kernel's code is loaded. `descriptor` may be null.
const char* kernelName(const Kernel& kernel, const KernelDescriptor* descriptor);

std::string demangle(const std::type_info& type);

} // namespace kiln::detail
