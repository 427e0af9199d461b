// Builds the text of C expressions, with the parentheses that they need.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>

namespace kiln::translator {

/// C's binding strengths, loosest first.
enum class Precedence : std::uint8_t {
  Conditional,
  LogicalOr,
  LogicalAnd,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relation,
  Shift,
  Sum,
  Product,
  Unary,
  Primary,
};

struct Expression {
  std::string text;
  Precedence precedence = Precedence::Primary;

  /// In parentheses if it binds more loosely than `needed`.
  [[nodiscard]] std::string within(Precedence needed) const {
    return precedence < needed ? "(" + text + ")" : text;
  }
};

/// A prefix operator or a cast.
Expression unary(llvm::StringRef operation, const Expression& value);
Expression binary(const Expression& left, llvm::StringRef operation, const Expression& right,
                  Precedence precedence);
Expression call(llvm::StringRef function, llvm::ArrayRef<Expression> arguments);

} // namespace kiln::translator
