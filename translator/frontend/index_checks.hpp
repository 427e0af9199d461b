#pragma once

#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Function.h>

namespace kiln::translator {

/// Puts a call of `indexCheckFunction` before each use of a container's `operator[]` in one of the
/// user's functions.
void insertIndexChecks(llvm::Function& function, const clang::FunctionDecl& declaration,
                       clang::CodeGenerator& generator);

} // namespace kiln::translator
