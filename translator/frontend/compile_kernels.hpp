#pragma once

#include "frontend/parse.hpp"
#include "model/device_unit.hpp"

namespace kiln::translator {

/// Compiles the kernels of a rewritten unit, and what they call, to unoptimised IR for the host's
/// triple. A kernel that cannot be compiled gets a diagnostic in place of an entry.
DeviceUnit compileKernels(const ParsedUnit& parsed, std::vector<Diagnostic>& diagnostics);

/// For a source that is not the one with the kernels: those of their missing definitions that it
/// has, in their context. Only these have external linkage. There is no module if it has none.
DeviceUnit compileDefinitions(const ParsedUnit& parsed, const DeviceUnit& kernels,
                              std::vector<Diagnostic>& diagnostics);

} // namespace kiln::translator
