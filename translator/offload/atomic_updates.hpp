// Spells `omp atomic`, and reductions over arrays, as calls that a kernel can make.
#pragma once

#include "offload/source.hpp"

namespace kiln::translator::offload {

/// `::kiln::detail::KilnOperator::KilnAdd`, for "Add".
std::string operatorName(llvm::StringRef name);

/// Replaces the statement. Edits inside it must have been made already.
void rewriteAtomic(const Directive& directive, const clang::Stmt& statement, const Source& source,
                   TokenEdits& edits);

/// Gives each access of the array a private element of its own, which is then added in atomically.
/// `reduction` is as for `operatorName`. Throws unless every access is part of such an update.
void rewriteArrayReduction(const clang::ValueDecl& array, llvm::StringRef reduction,
                           const clang::Stmt& body, const Source& source, TokenEdits& edits);

} // namespace kiln::translator::offload
