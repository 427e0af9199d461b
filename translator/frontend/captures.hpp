#pragma once

#include <clang/AST/DeclCXX.h>

#include <string>
#include <vector>

namespace kiln::translator {

/// The call operator as the source has it, before any enclosing template was instantiated.
const clang::CXXMethodDecl& lambdaPattern(const clang::CXXRecordDecl& lambda);

/// The captures that stand for a lambda's default capture, spelled for a capture list.
///
/// Compilers differ on what a default captures, so this is everything that the body names and any
/// of them might: constants and the variables of discarded branches too. It is read from the
/// pattern, so that units with different instantiations agree.
std::vector<std::string> implicitCaptures(const clang::CXXRecordDecl& pattern,
                                          llvm::ArrayRef<const clang::CXXRecordDecl*> instances);

} // namespace kiln::translator
