// Whether a loop relies on the chunk size of its schedule.
#pragma once

#include "offload/uses.hpp"

namespace kiln::translator::offload {

/// Throws if the body may rely on one thread running each chunk of iterations in order.
void checkIgnoresChunks(const clang::Stmt& body, const clang::ValueDecl& counter,
                        const Source& source);

} // namespace kiln::translator::offload
