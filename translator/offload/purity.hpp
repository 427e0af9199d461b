// Whether code only computes values, as far as the AST shows.
#pragma once

#include "offload/uses.hpp"

namespace kiln::translator::offload {

/// What keeps this node alone from being free of side effects and the same in every thread, or
/// nothing. It may assign to `own`.
std::optional<std::string> findEffect(const clang::Stmt& node, const Variables& own,
                                      const Source& source);
bool isPure(const clang::Expr& expression, const Source& source);
/// Whether it can be evaluated before its time, and under no condition.
bool isSafeAnywhere(const clang::Expr& bound, const Source& source);

/// The name of an operation on an atomic or a volatile object, or nothing.
std::string synchronisationOf(const clang::Stmt& statement);

} // namespace kiln::translator::offload
