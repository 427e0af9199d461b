#pragma once

#include "ir/builder.hpp"
#include "kernel_ir/operations.hpp"

#include <llvm/ADT/DenseMap.h>

namespace kiln::translator {

/// Translates single instructions, and remembers what holds each of LLVM's values. It knows nothing
/// of control flow.
class InstructionBuilder : public ir::Builder {
public:
  /// The interface has the variant's parameters and arrays, in its order. With `isForBounds`, the
  /// ids that `reduce` stands in for show their range in arithmetic, and have no `stand_in`.
  InstructionBuilder(const LoweredVariant& variant, ir::Interface interface, bool isForBounds);

  /// For an instruction that is neither a phi nor a terminator.
  void translate(llvm::Instruction& instruction);

  /// `none` for an instruction that has no value here.
  ir::Ref of(const llvm::Value& value);
  void bind(const llvm::Value& value, ir::Ref ref) { values_[&value] = ref; }

  /// For each instruction, the one of LLVM's that it stands for. Those for masks and counts have
  /// none.
  [[nodiscard]] std::vector<const llvm::Instruction*> findSources() const;

private:
  ir::Ref valueFor(llvm::Instruction& instruction);
  ir::Ref withOperands(const llvm::Instruction& instruction);
  ir::Ref logic(const llvm::BinaryOperator& operation);
  ir::Ref comparison(const llvm::ICmpInst& compare);
  ir::Ref extendBool(const llvm::Value& value, ir::Type type, bool isSigned);
  ir::Ref offset(const llvm::GetElementPtrInst& element);

  bool isForBounds_;
  llvm::DenseMap<const llvm::Value*, ir::Ref> values_;
  /// By placeholder.
  llvm::DenseMap<const llvm::Value*, std::int32_t> arrays_;
  llvm::DenseMap<const llvm::Value*, std::int32_t> parameters_;
  std::vector<std::pair<ir::Ref, const llvm::Instruction*>> sources_;
};

} // namespace kiln::translator
