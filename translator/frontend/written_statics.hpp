#pragma once

#include "frontend/parse.hpp"

#include <llvm/ADT/DenseSet.h>

namespace kiln::translator {

/// The variables of static storage that the unit may write: each one that it uses in any way other
/// than to read it or to bind it as const. Canonical declarations.
llvm::DenseSet<const clang::VarDecl*> findWrittenStatics(const ParsedUnit& unit);

} // namespace kiln::translator
