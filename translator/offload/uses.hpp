// What a statement does with the variables that it names.
#pragma once

#include "offload/source.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace kiln::translator::offload {

struct Use {
  enum class Kind : std::uint8_t {
    Value,  ///< Its value is loaded.
    Read,   ///< A part of it is, or it is seen as const.
    Store,  ///< `x = ...`
    Update, ///< `x += ...` or `++x`
    Other,  ///< Anything may happen to it, now or later.
  };
  const clang::Expr* name;
  Kind kind;
  bool isInLambda;

  [[nodiscard]] bool mayWrite() const { return kind > Kind::Read; }
  [[nodiscard]] bool assigns() const { return kind == Kind::Store || kind == Kind::Update; }
};

using Variables = llvm::SmallPtrSet<const clang::ValueDecl*, 8>;

struct Uses {
  /// The statements in `skipped` are left out.
  explicit Uses(const clang::Stmt* statement, llvm::ArrayRef<const clang::Stmt*> skipped = {});

  [[nodiscard]] llvm::ArrayRef<Use> of(const clang::ValueDecl* variable) const;
  [[nodiscard]] bool mayWrite(const clang::ValueDecl* variable) const;
  [[nodiscard]] bool namesAny(const Variables& variables) const;
  /// The variable from outside that a clause means by this name, or null if none is used. Throws
  /// if a local of that name would not hide it everywhere.
  [[nodiscard]] const clang::ValueDecl* outerNamed(llvm::StringRef name) const;

  /// Each list is in the order of evaluation, as far as there is one.
  llvm::MapVector<const clang::ValueDecl*, std::vector<Use>> all;
  Variables declared;
};

/// Definite assignment, for one execution of a loop's body.
struct Assignment {
  /// The body may use the value that the variable had before.
  bool isUpwardExposed = false;
  bool isCertainAtEnd = false;

  static Assignment of(const clang::ValueDecl& variable, const clang::Stmt& body);
};

} // namespace kiln::translator::offload
