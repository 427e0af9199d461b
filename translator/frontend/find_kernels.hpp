// Finds a unit's kernels in its AST.
#pragma once

#include "frontend/parse.hpp"
#include "model/diagnostics.hpp"

namespace kiln::translator {

/// Null if the unit has not declared it.
const clang::NamedDecl* lookUpAny(clang::ASTContext& context,
                                  std::initializer_list<llvm::StringRef> path);
template <class T>
const T* lookUp(clang::ASTContext& context, std::initializer_list<llvm::StringRef> path) {
  return llvm::dyn_cast_or_null<T>(lookUpAny(context, path));
}

/// A lambda or functor given to `makeKernel`.
struct FunctionKernel {
  clang::QualType type;
  clang::QualType key; ///< Its `KilnKeyOf`.
  const clang::FunctionDecl* runItem;
  clang::SourceLocation location;
  /// The user's lambda or functor: the kernel itself, or the one that an algorithm's kernel holds.
  /// Null if there is none.
  const clang::CXXRecordDecl* function;
};

std::vector<FunctionKernel> findFunctionKernels(const ParsedUnit& unit);

bool derivesFromKernel(const clang::CXXRecordDecl& record);

/// Every class of the user's that derives from `kiln::Kernel`, abstract ones too.
std::vector<const clang::CXXRecordDecl*> findKernelClasses(const ParsedUnit& unit);

inline bool hasKernels(const ParsedUnit& unit) {
  return !findFunctionKernels(unit).empty() || !findKernelClasses(unit).empty();
}

/// The `run()` that a launch of this class calls.
const clang::CXXMethodDecl* finalRun(const clang::CXXRecordDecl& kernelClass);

/// For a `KilnClosure`, the lambda that it wraps; for any other class, the class itself.
const clang::CXXRecordDecl* withoutClosureName(const clang::CXXRecordDecl* record);

/// For the `Base<Derived>` of a `Derived`, that class; otherwise null. No object is just the base.
const clang::CXXRecordDecl* recurringDerived(const clang::CXXRecordDecl& base);

bool isHostOnly(const clang::FunctionDecl& function);

/// Whether its type alone says that it never changes. A reference's referent may.
bool isDeclaredConstant(const clang::VarDecl& variable);

/// Whether the declaration is directly inside this namespace, inline namespaces aside.
bool isInNamespace(const clang::Decl& declaration, llvm::StringRef qualifiedName);

/// Neither a system header nor one of Kiln's.
bool isUserCode(clang::SourceLocation location, const ParsedUnit& unit);

Location presumedLocation(clang::SourceLocation location, const clang::SourceManager& sources);

} // namespace kiln::translator
