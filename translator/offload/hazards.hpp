// Ways in which code could tell threads from work-items, or a copy of itself from the original. A
// kernel's own limits, such as allocation and recursion, are left to the passes. Each check throws
// `Stays`.
#pragma once

#include "offload/uses.hpp"

namespace kiln::translator::offload {

/// For a loop or a function whose executions become items.
void checkRunsAsItems(const clang::Stmt& body, const Source& source);
/// For a statement of which there will be a second copy.
void checkCopyable(const clang::Stmt& statement, bool becomesLambda);
/// For a block that one thread of a team runs, and that will run with no team.
void checkIgnoresTeam(const clang::Stmt& statement, const Source& source);

/// Whether a directive inside `scope` may be dropped, since one thread would run its loop in order.
/// Each item has a copy of the variables in `own`, as of those that `scope` declares. Throws if the
/// directive makes any other private.
bool mayRunSerially(const Directive& directive, const clang::Stmt& scope, const Variables& own,
                    const Source& source);

} // namespace kiln::translator::offload
