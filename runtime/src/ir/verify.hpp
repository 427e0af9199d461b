#pragma once

#include "ir/kernel.hpp"

namespace kiln::detail::ir {

/// Throws `InvalidKernel` unless every instruction fits its operation, and the regions nest.
void verify(const Kernel& kernel);

/// The same for predicated form, which if-conversion makes, and in which several items can follow
/// the code in lockstep:
///
/// - An `If`, called a guard, holds no region. Its condition is its items' whole mask: in a loop, a
///   chain of `And`s whose first operands lead to the loop's own value. So is a `Loop`'s.
/// - Accesses, collectives and divisions that may trap stand in guards, and have no mask of their
///   own.
/// - A value leaves a loop only through a `Result`, and there is no `For`.
void verifyPredicated(const Kernel& kernel);

} // namespace kiln::detail::ir
