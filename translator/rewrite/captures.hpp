#pragma once

#include <clang/AST/DeclCXX.h>

#include <string>
#include <vector>

namespace kiln::translator {

/// The call operator as the source has it, before any enclosing template was instantiated.
const clang::CXXMethodDecl& lambdaPattern(const clang::CXXRecordDecl& lambda);

/// The class or lambda as the source has it.
const clang::CXXRecordDecl& classPattern(const clang::CXXRecordDecl& record);

/// The captures that stand for a lambda's default capture, spelled for a capture list.
///
/// Compilers differ on what a default captures, so this is everything that the body names and any
/// of them might: constants and the variables of discarded branches too. It is read from the
/// pattern, so that units with different instantiations agree.
std::vector<std::string> implicitCaptures(const clang::CXXRecordDecl& pattern,
                                          llvm::ArrayRef<const clang::CXXRecordDecl*> instances);

/// Whether every compiler lays the lambda out alike with its default capture: there is nothing to
/// put in order, and nothing that one might leave out.
bool leavesNoChoice(llvm::ArrayRef<std::string> captures,
                    llvm::ArrayRef<const clang::CXXRecordDecl*> instances);

} // namespace kiln::translator
