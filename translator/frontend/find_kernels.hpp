// Finds a unit's kernels in its AST.
#pragma once

#include "frontend/parse.hpp"
#include "model/diagnostics.hpp"

namespace kiln::translator {

/// A lambda or functor given to `makeKernel`.
struct FunctionKernel {
  clang::QualType type;
  const clang::FunctionDecl* runItem;
  clang::SourceLocation location;
  /// The user's lambda or functor: the kernel itself, or the one that an algorithm's kernel holds.
  /// Null if there is none.
  const clang::CXXRecordDecl* function;
};

std::vector<FunctionKernel> findFunctionKernels(const ParsedUnit& unit);

/// Every class of the user's that derives from `kiln::Kernel`, abstract ones too.
std::vector<const clang::CXXRecordDecl*> findKernelClasses(const ParsedUnit& unit);

inline bool hasKernels(const ParsedUnit& unit) {
  return !findFunctionKernels(unit).empty() || !findKernelClasses(unit).empty();
}

/// The `run()` that a launch of this class calls.
const clang::CXXMethodDecl* finalRun(const clang::CXXRecordDecl& kernelClass);

/// For a `Closure<Site>`, the lambda that it names; for any other class, the class itself.
const clang::CXXRecordDecl* withoutClosureName(const clang::CXXRecordDecl* record);

/// For the `Base<Derived>` of a `Derived`, that class; otherwise null. No object is just the base.
const clang::CXXRecordDecl* recurringDerived(const clang::CXXRecordDecl& base);

bool isHostOnly(const clang::FunctionDecl& function);

/// Whether the declaration is directly inside this namespace, inline namespaces aside.
bool isInNamespace(const clang::Decl& declaration, llvm::StringRef qualifiedName);

/// Neither a system header nor one of Kiln's.
bool isUserCode(clang::SourceLocation location, const ParsedUnit& unit);

Location presumedLocation(clang::SourceLocation location, const clang::SourceManager& sources);

} // namespace kiln::translator
