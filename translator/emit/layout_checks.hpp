#pragma once

#include "emit/descriptor_writer.hpp"

namespace kiln::translator {

/// Assertions that the host compiler lays out the classes that the kernels reach as Clang did. The
/// two differ if, say, a member stands under `#ifdef __clang__`.
std::string writeLayoutChecks(const std::vector<TranslatedKernel>& kernels);

} // namespace kiln::translator
