// The unit as this folder reads it: tokens, directives, and the statements that they belong to.
#pragma once

#include "offload/directives.hpp"
#include "rewrite/token_edits.hpp"

#include <clang/AST/ExprCXX.h>

namespace kiln::translator::offload {

/// Thrown where a loop or a call has to stay as it is. The text finishes "not offloaded: ".
struct Stays : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Source {
public:
  Source(const ParsedUnit& parsed, const Directives& found) : unit(parsed), directives(found) {}

  /// With its semicolon, if it is a statement that ends in one.
  [[nodiscard]] TokenRange statementTokens(const clang::Stmt& statement) const;
  [[nodiscard]] TokenRange tokensOf(clang::SourceRange range) const;
  [[nodiscard]] bool areSpelledAlike(const clang::Expr& left, const clang::Expr& right) const;
  /// With macros expanded, and each token on its own line of the source.
  [[nodiscard]] std::string copy(TokenRange range, const TokenEdits& edits) const;
  [[nodiscard]] std::string copy(TokenRange range) const { return copy(range, TokenEdits(unit)); }
  /// The same for an expression, in parentheses.
  [[nodiscard]] std::string copy(const clang::Expr& expression) const {
    return "(" + copy(tokensOf(expression.getSourceRange())) + ")";
  }

  /// Those that follow the first of these tokens and precede the last, but for the inert ones.
  [[nodiscard]] std::vector<const Directive*> directivesIn(TokenRange range) const;
  [[nodiscard]] std::vector<const Directive*>
  directivesIn(const clang::FunctionDecl& function) const;
  /// Those that apply to a statement that starts with this token, outermost first.
  [[nodiscard]] std::vector<const Directive*> directivesOn(std::size_t token) const;
  /// The outermost statement under `root` that starts with this token, or null.
  [[nodiscard]] const clang::Stmt* statementAt(const clang::Stmt* root, std::size_t token,
                                               bool entersLambdas) const;

  const ParsedUnit& unit;
  const Directives& directives;
};

/// An operator as the source has it, whether it is built in or overloaded.
struct Operation {
  clang::OverloadedOperatorKind kind = clang::OO_None;
  const clang::Expr* left = nullptr;
  const clang::Expr* right = nullptr; ///< Null for a unary one.
  bool isPostfix = false;

  /// Its operands are `asWritten`.
  static Operation of(const clang::Stmt* statement);
  [[nodiscard]] bool isStep() const {
    return kind == clang::OO_PlusPlus || kind == clang::OO_MinusMinus;
  }
  /// Whether it assigns to `left`.
  [[nodiscard]] bool stores() const {
    return isStep() || clang::CXXOperatorCallExpr::isAssignmentOp(kind);
  }
};

/// Without parentheses, or what the compiler has added.
const clang::Expr* asWritten(const clang::Expr* expression);
/// Without attributes, or braces round a single statement.
const clang::Stmt* soleStatement(const clang::Stmt* statement);
/// The variable, or the member of `*this`, that the expression is; or null.
const clang::ValueDecl* variableOf(const clang::Stmt* expression);
/// The variable of which an lvalue is a part; or null if it is reached through a pointer.
const clang::ValueDecl* storageOf(const clang::Expr* place);
/// Whether it is a reference to an object that exists without it, and not to a temporary.
bool isAlias(const clang::ValueDecl& variable);
/// The function that a call or a construction names, or null.
const clang::FunctionDecl* calleeOf(const clang::Stmt& statement);
/// Empty for an operator or a constructor.
llvm::StringRef identifierOf(const clang::NamedDecl& declaration);
std::optional<std::int64_t> constantOf(const clang::Expr* expression,
                                       const clang::ASTContext& context);
std::string quoted(const clang::NamedDecl& declaration);

} // namespace kiln::translator::offload
