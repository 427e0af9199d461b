// Walks over the types that a kernel's type is made of.
#pragma once

#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/SetVector.h>

namespace kiln::translator {

struct TypeParts {
  llvm::SetVector<const clang::TagDecl*> tags;
  bool hasNullPointerArgument = false;
};

/// Adds the classes and enums that the type's mangled name mentions.
void collectNameParts(clang::QualType type, TypeParts& parts);

/// Adds those that the mangled name of a class, function or variable mentions.
void collectNameParts(const clang::Decl& declaration, TypeParts& parts);

/// Adds those of the type, and likewise for every type that an object of this type holds or points
/// to.
void collectNameAndDataParts(clang::QualType type, TypeParts& parts);

/// Whether another unit can name the class, or could but for an unnamed namespace.
bool hasQualifiedName(const clang::TagDecl& tag);

} // namespace kiln::translator
