#pragma once

#include "frontend/parse.hpp"

#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/GlobalVariable.h>

namespace kiln::translator {

/// The flag that says whether a static has been initialised. Null if it needs none.
llvm::GlobalVariable* guardOf(llvm::GlobalVariable& global);

/// Makes a function compute a constant such as `static const double pi = std::acos(-1.0)` on every
/// call, as a device cannot do it just once. Does nothing unless the variable is a scalar that only
/// its own function uses, and the host's first call must have given it the same value.
void recomputeOnEachCall(llvm::GlobalVariable& global, const clang::VarDecl& variable,
                         const ParsedUnit& unit, clang::CodeGenerator& generator);

} // namespace kiln::translator
