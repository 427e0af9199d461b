#pragma once

#include "offload/loop_launch.hpp"

namespace kiln::translator::offload {

/// Gives what precedes the lambda of the loop that has this directive.
using Anchors = llvm::function_ref<std::string(const Directive&)>;

/// The text that goes before the directives on a statement which starts a team. A closing brace
/// goes after the statement. Throws if they are neither a combined loop nor a region that one
/// thread can run for all.
std::string writeAlternative(llvm::ArrayRef<const Directive*> directives,
                             const clang::Stmt& statement, Anchors anchors, Agreement& agreement,
                             const Source& source);

} // namespace kiln::translator::offload
