// Whether a loop relies on the chunk size of its schedule.
#pragma once

#include "offload/canonical_loop.hpp"
#include "offload/data_sharing.hpp"

namespace kiln::translator::offload {

/// Throws if the body may rely on one thread running each chunk of iterations in order. The
/// statements in `atomics`, and updates of arrays under a reduction, do not.
void checkIgnoresChunks(const CanonicalLoop& loop, const Sharing& sharing,
                        llvm::ArrayRef<const clang::Stmt*> atomics, const Source& source);

} // namespace kiln::translator::offload
