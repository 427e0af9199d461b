#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// Replaces each argument whose parameter's range is a single value with that constant. With
/// `parameter @radius i32 range=3..3`, a loop up to the radius then has a known count.
void specialise(Kernel& kernel);

} // namespace kiln::detail::ir
