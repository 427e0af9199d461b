#pragma once

#include "merge/linear_kernel.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace kiln::translator {

inline constexpr std::int32_t none = detail::Step::none;

detail::Scalar scalarOf(const llvm::Type& type);

/// Appends steps, and remembers which one holds each value. It knows nothing of control flow.
class StepBuilder {
public:
  using Op = detail::Op;
  using Scalar = detail::Scalar;

  LinearKernel steps;

  std::int32_t add(Op op, Scalar type, std::array<std::int32_t, 3> operands,
                   std::int64_t number = 0, std::uint8_t flags = 0);
  std::int32_t constant(Scalar type, std::int64_t value);
  std::int32_t truth(bool value) { return constant(Scalar::Bool, value ? 1 : 0); }

  /// These three fold constants.
  std::int32_t negation(std::int32_t value);
  std::int32_t both(std::int32_t first, std::int32_t second);
  std::int32_t either(std::int32_t first, std::int32_t second);

  /// Adds the steps for an instruction that is neither a phi nor a terminator. A pointer's value is
  /// its offset in bytes.
  void translate(llvm::Instruction& instruction);

  /// `none` for an instruction that has no step here.
  std::int32_t of(const llvm::Value& value);
  void bind(const llvm::Value& value, std::int32_t step) { values_[&value] = step; }

private:
  std::int32_t stepFor(llvm::Instruction& instruction);
  std::int32_t arithmetic(const llvm::BinaryOperator& operation);
  std::int32_t comparison(const llvm::ICmpInst& compare);
  std::int32_t offset(const llvm::GetElementPtrInst& element);
  std::int32_t withOperands(Op op, const llvm::Instruction& instruction, std::uint8_t flags = 0);

  llvm::DenseMap<const llvm::Value*, std::int32_t> values_;
  std::map<std::pair<Scalar, std::int64_t>, std::int32_t> constants_;
};

} // namespace kiln::translator
