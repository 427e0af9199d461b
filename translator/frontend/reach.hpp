// What a unit's kernels may use, read from the AST before any code is generated.
#pragma once

#include "frontend/parse.hpp"

#include <llvm/ADT/SetVector.h>

namespace kiln::translator {

/// It holds all that the kernels use, and perhaps more. Host-only functions are left out.
struct Reach {
  llvm::SetVector<const clang::FunctionDecl*> functions; ///< Definitions, where there are any.
  /// Variables of static storage, local constants, and enumerators.
  llvm::SetVector<const clang::ValueDecl*> values;
  llvm::SetVector<const clang::CXXRecordDecl*> classes;
};

Reach findReach(const ParsedUnit& unit);
/// The same for another unit's kernels, which use these definitions.
Reach findReach(llvm::ArrayRef<const clang::ValueDecl*> used);
/// What one statement may use.
Reach findReach(const clang::Stmt& statement);
std::vector<const clang::VarDecl*> staticVariables(const Reach& reach);

/// Visits the statement and all that it evaluates, the bodies of its lambdas included.
void forEachStatement(const clang::Stmt* statement,
                      llvm::function_ref<void(const clang::Stmt&)> visit);
/// The same for a function's body and a constructor's initialisers.
void forEachStatement(const clang::FunctionDecl& function,
                      llvm::function_ref<void(const clang::Stmt&)> visit);

/// Visits every declaration inside `scope`, with the instantiations of its templates.
void forEachDeclaration(const clang::DeclContext& scope,
                        llvm::function_ref<void(clang::Decl&)> visit);

} // namespace kiln::translator
