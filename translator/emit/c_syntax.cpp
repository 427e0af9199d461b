#include "emit/c_syntax.hpp"

#include <llvm/ADT/StringExtras.h>

namespace kiln::translator {

using namespace llvm;

Expression unary(StringRef operation, const Expression& value) {
  const std::string text = value.within(Precedence::Unary);
  return {operation.str() + (operation == "-" && text.starts_with("-") ? "(" + text + ")" : text),
          Precedence::Unary};
}

Expression binary(const Expression& left, StringRef operation, const Expression& right,
                  Precedence precedence) {
  using enum Precedence;
  // Few readers know how shifts and bitwise operators rank, so their operands get parentheses.
  const bool isObscure = precedence == Shift || (precedence >= BitOr && precedence <= BitAnd);
  const auto tighter = isObscure ? Unary
                       : precedence == LogicalOr
                           ? BitOr
                           : static_cast<Precedence>(static_cast<int>(precedence) + 1);
  const bool chains =
      left.precedence == precedence && precedence != Equality && precedence != Relation;
  return {(chains ? left.text : left.within(tighter)) + " " + operation.str() + " " +
              right.within(tighter),
          precedence};
}

Expression call(StringRef function, ArrayRef<Expression> arguments) {
  return {
      function.str() + "(" +
      join(map_range(arguments, [](const Expression& argument) { return argument.text; }), ", ") +
      ")"};
}

} // namespace kiln::translator
