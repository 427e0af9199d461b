#pragma once

#include "emit/signs.hpp"
#include "emit/variables.hpp"

namespace kiln::translator {

/// Prints values as C expressions. An operand is cast where an operation needs the other sign.
class ExpressionWriter {
public:
  ExpressionWriter(const LoweredVariant& variant, const Variables& variables,
                   const std::vector<ArraySpelling>& arrays, Namer& namer);

  const std::string& nameOf(const llvm::Value& variable);
  /// The type with which to declare a variable.
  std::string typeOf(const llvm::Value& variable);
  bool isUnsigned(const llvm::Value& value) { return signs_.isUnsigned(value); }

  /// A use of the value, where it is assigned to an integer of its own width.
  Expression assigned(const llvm::Value& value, bool toUnsigned);
  Expression condition(const llvm::Value& value, bool isNegated);
  /// The value with this sign.
  Expression operand(const llvm::Value& value, bool asUnsigned);
  /// What an instruction does, even if it has a variable.
  Expression compute(const llvm::Instruction& instruction);

  /// Whether it is a component of a vector store that a later statement makes.
  [[nodiscard]] bool isStoredLater(const llvm::Instruction& instruction) const;

  [[nodiscard]] const Places& places() const { return places_; }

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
  Expression index(const llvm::Value& pointer);
  Expression cast(const llvm::Type& type, bool isUnsigned, const Expression& value);

  const Variables& variables_;
  Namer& namer_;
  Places places_;
  Signs signs_;
  std::map<const llvm::Value*, std::string> names_;
};

} // namespace kiln::translator
