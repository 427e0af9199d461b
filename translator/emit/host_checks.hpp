#pragma once

#include "emit/descriptor_writer.hpp"
#include "emit/host_declarations.hpp"

namespace kiln::translator {

/// Assertions that the host compiler reads the language as Clang did, and lays out the classes that
/// the kernels reach as Clang did.
std::string writeHostChecks(const std::vector<TranslatedKernel>& kernels, const DeviceUnit& unit,
                            HostDeclarations& declarations);

} // namespace kiln::translator
