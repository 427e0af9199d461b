// Builds IR for one row of a block: several vectors side by side.
#pragma once

#include "cpu/plan/lane_kernel.hpp"
#include "model/ir.hpp"

namespace kiln::translator {

/// A value in every lane of a row. As a mask, an empty one means all lanes.
using Vectors = llvm::SmallVector<llvm::Value*, 4>;

/// An instruction's value in one row. No part of it is ever poison, even for items that do not get
/// there.
struct LaneValue {
  llvm::Value* scalar = nullptr; ///< In the first lane. Null if it is irregular.
  llvm::Value* base = nullptr;   ///< For a regular integer, the same in 64 bits.
  llvm::Value* stride = nullptr; ///< In 64 bits. Null if it is zero.
  llvm::Value* holds = nullptr;  ///< For a guess, whether the members above are right.
  Vectors vectors = {};          ///< Only for a guess, or an irregular value.

  bool fits = true; ///< As in `Stride`.

  [[nodiscard]] bool isUniform() const { return vectors.empty() && !stride; }
};

/// The internal error for an operation that should not have reached the back end.
inline ir::InvalidKernel lacksForm(const ir::Instruction& each) {
  return ir::InvalidKernel{"the CPU back end has no form of " + std::string(each.operation().name)};
}

class LaneBuilder : public Builder {
public:
  /// `routine` takes a `detail::SimdCall`.
  LaneBuilder(llvm::Function& routine, const BlockForm& form);

  [[nodiscard]] const BlockForm& form() const { return form_; }
  [[nodiscard]] llvm::Function& routine() const { return routine_; }
  llvm::BasicBlock* newBlock();
  /// Builds in the entry block, which runs once for each call.
  llvm::Value* once(llvm::function_ref<llvm::Value*()> build);
  /// The address, and the value, of the call's member at `offset`.
  llvm::Value* member(std::size_t offset);
  llvm::Value* given(llvm::Type* type, std::size_t offset);
  llvm::Value* argument(llvm::Type* type, std::uint32_t index);
  llvm::Value* callImport(const std::string& name, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments);
  [[nodiscard]] const std::vector<std::string>& imports() const { return imports_; }

  llvm::Type* typeOf(ir::Type type);
  /// Without mask registers a truth is 32 equal bits, which LLVM would otherwise keep repacking.
  llvm::VectorType* vectorOf(llvm::Type* element);
  llvm::Value* toMask(llvm::Value* truths);
  llvm::Value* toTruths(llvm::Value* mask);
  llvm::Value* splat(llvm::Value* scalar);
  Vectors series(llvm::Value* first, llvm::Value* stride);
  Vectors vectorsOf(const LaneValue& value);
  Vectors each(llvm::function_ref<llvm::Value*(unsigned vector)> build);

  Vectors both(const Vectors& first, const Vectors& second);
  llvm::Value* any(const Vectors& mask);
  llvm::Value* all(const Vectors& mask);

  /// A branch, whose first side is the usual one. The sides give equally many values.
  Vectors choose(llvm::Value* condition, llvm::function_ref<Vectors()> usually,
                 llvm::function_ref<Vectors()> otherwise);
  /// A loop over the mask's lanes in order, for what has no vector form. `result` may be null.
  Vectors eachLane(const Vectors& mask, llvm::ArrayRef<Vectors> operands, llvm::Type* result,
                   llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)> build);

private:
  llvm::Value* bitsOf(llvm::Value* mask);
  llvm::Value* spill(const Vectors& vectors, std::size_t slot);

  llvm::Function& routine_;
  BlockForm form_;
  std::vector<std::string> imports_;
  std::vector<llvm::Value*> slots_;
};

} // namespace kiln::translator
