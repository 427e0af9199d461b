// What differs between the supported releases of Clang. No other folder tests the version.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/Version.h>
#if CLANG_VERSION_MAJOR >= 22
#include <clang/Options/Options.h>
#else
#include <clang/Driver/Options.h>
#endif

namespace kiln::translator::compat {

/// The namespace of `getDriverOptTable` and `options`.
#if CLANG_VERSION_MAJOR >= 22
namespace driver = clang;
#else
namespace driver = clang::driver;
#endif

inline clang::QualType typeOf(const clang::CXXRecordDecl& record) {
#if CLANG_VERSION_MAJOR >= 22
  return record.getASTContext().getCanonicalTagType(&record);
#else
  return record.getASTContext().getRecordType(&record);
#endif
}

} // namespace kiln::translator::compat
