#pragma once

#include "driver/translate_unit.hpp"

namespace kiln::translator {

/// Translates the unit with as many of its OpenMP loops and parallel algorithms as can be kernels,
/// and writes the remarks. It gives false if there is none, and the unit is then not translated.
bool offloadUnit(const TranslateOptions& options);

} // namespace kiln::translator
