// What code does beyond computing values, as far as the AST shows. A kernel's own limits, such as
// allocation and recursion, are left to the passes.
#pragma once

#include "offload/uses.hpp"

namespace kiln::translator::offload {

/// Throws if iterations of this code might behave otherwise as work-items than on threads.
void checkRunsAsItems(const clang::Stmt& body, const Source& source);
/// Throws if a second copy of these statements would not mean the same.
void checkCopyable(const clang::Stmt& statement, bool becomesLambda);
/// Throws if the statement could tell whether it runs in a team.
void checkIgnoresTeam(const clang::Stmt& statement, const Source& source);
/// Whether a nested directive may be dropped, since one thread would run its loop in order.
bool mayRunSerially(const Directive& directive);

/// What keeps this node alone from being free of side effects and the same in every thread, or
/// nothing. It may assign to `own`.
std::optional<std::string> findEffect(const clang::Stmt& node, const Variables& own,
                                      const Source& source);
bool isPure(const clang::Expr& expression, const Source& source);

/// The variable of which an lvalue is a part; or null if it is reached through a pointer.
const clang::ValueDecl* storageOf(const clang::Expr* place);

/// A guess at how many operations one execution takes.
double weightOf(const clang::Stmt* statement, const Source& source);

} // namespace kiln::translator::offload
