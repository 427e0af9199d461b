// A kernel's key, names and place. Each function gives nothing, and a diagnostic, if the host
// compiler might spell the key differently.
#pragma once

#include "frontend/find_kernels.hpp"
#include "model/device_unit.hpp"

#include <optional>

namespace kiln::translator {

std::optional<Kernel> identifyFunctionKernel(const FunctionKernel& found, const ParsedUnit& unit,
                                             std::vector<Diagnostic>& diagnostics);

/// Also gives nothing for a template's instance of which no object is made.
std::optional<Kernel> identifyClassKernel(const clang::CXXRecordDecl& record,
                                          const ParsedUnit& unit,
                                          std::vector<Diagnostic>& diagnostics);

} // namespace kiln::translator
