#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// Removes the values that no store, atomic, collective, region or assumption depends on. The other
/// passes leave them behind.
void eliminateDeadCode(Kernel& kernel);

} // namespace kiln::detail::ir
