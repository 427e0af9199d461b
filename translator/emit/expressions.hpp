#pragma once

#include "emit/arrays.hpp"
#include "emit/variables.hpp"
#include "model/ir.hpp"

#include <set>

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

Expression binary(const Expression& left, llvm::StringRef operation, const Expression& right,
                  Precedence precedence);

/// Prints values as C expressions. LLVM's integers have no sign, so each value is given one, and
/// operands are cast where an operation needs the other. Arithmetic that may wrap round is
/// unsigned.
class ExpressionWriter {
public:
  ExpressionWriter(const LoweredVariant& variant, const Variables& variables,
                   const std::vector<ArraySpelling>& arrays, Namer& namer);

  const std::string& nameOf(const llvm::Value& variable);
  /// The type with which to declare a variable.
  std::string typeOf(const llvm::Value& variable);
  bool isUnsigned(const llvm::Value& value);

  /// A use of the value, where it is assigned to an integer of its own width.
  Expression assigned(const llvm::Value& value, bool toUnsigned);
  Expression condition(const llvm::Value& value, bool isNegated);
  /// The value with this sign.
  Expression operand(const llvm::Value& value, bool asUnsigned);
  /// What an instruction does, even if it has a variable.
  Expression compute(const llvm::Instruction& instruction);

  /// As `compute`, with `$0` to `$2` for the operands, which are signed, and `@` for an atomic's
  /// address space. A writer that does this must have no nested values, and do nothing else.
  std::string pattern(const llvm::Instruction& instruction);

  /// Whether it is a lane of a vector store that a later statement makes.
  [[nodiscard]] bool isStoredLater(const llvm::Instruction& instruction) const;

  /// The element types that were accessed through `may_alias` typedefs, which add "_any".
  [[nodiscard]] const std::set<std::string>& punnedTypes() const { return punnedTypes_; }

private:
  Expression unconcealed(const llvm::Instruction& instruction);
  Expression use(const llvm::Value& value);
  Expression beside(const llvm::Value& value, const llvm::Value& other, bool asUnsigned);
  Expression arithmetic(const llvm::BinaryOperator& operation);
  Expression logic(const llvm::Instruction& operation);
  Expression comparison(const llvm::CmpInst& compare, llvm::CmpInst::Predicate predicate);
  Expression conversion(const llvm::CastInst& conversion, bool sign);
  Expression selection(const llvm::SelectInst& select);
  Expression builtin(const llvm::CallInst& call, const OpenClCall& callee);
  Expression atomic(const llvm::Instruction& instruction);
  Expression vectorAccess(const VectorAccess& vector);
  [[nodiscard]] std::string vectorType(const VectorAccess& vector) const;
  Expression index(const llvm::Value& pointer);
  Expression element(const llvm::Value& pointer, const llvm::Type& type, bool isVolatile);
  Expression cast(const llvm::Type& type, bool isUnsigned, const Expression& value);
  [[nodiscard]] const ArraySpelling& arrayOf(const llvm::Value& pointer) const {
    return *arrays_.lookup(&arrayOfElement(pointer));
  }
  [[nodiscard]] bool isElementUnsigned(const llvm::Value& pointer, const llvm::Type& type) const;
  bool inferUnsigned(const llvm::Instruction& instruction);

  const Variables& variables_;
  Namer& namer_;
  llvm::DenseMap<const llvm::Value*, const ArraySpelling*> arrays_;
  std::map<const llvm::Value*, std::string> names_;
  llvm::DenseMap<const llvm::Value*, bool> signs_;
  std::set<std::string> punnedTypes_;
};

} // namespace kiln::translator
