// Builds and keeps the value of each step in each row of a block.
#pragma once

#include "cpu/block_setting.hpp"
#include "cpu/lane_memory.hpp"

namespace kiln::translator {

class BlockValues {
public:
  /// The items that have a mask: none unless `isReached`, and otherwise those in `lanes`.
  struct Active {
    llvm::Value* isReached;
    Vectors lanes;
  };

  BlockValues(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
              const BlockSetting& setting);

  [[nodiscard]] LaneBuilder& builder() const { return builder_; }
  [[nodiscard]] const LaneKernel& kernel() const { return kernel_; }
  [[nodiscard]] const BlockSetting& setting() const { return setting_; }
  [[nodiscard]] const Spread& spread() const { return spread_; }

  /// A step has one value for all rows, or one for each.
  llvm::SmallVector<LaneValue, 1>& operator[](std::size_t step) { return values_[step]; }
  [[nodiscard]] unsigned rowsOf(std::size_t step) const {
    return spread_.across[step].isUniform() ? 1 : builder_.form().rows;
  }
  [[nodiscard]] LaneValue of(std::int64_t step, unsigned row) const {
    return step < 0 ? LaneValue() : values_[step][values_[step].size() == 1 ? 0 : row];
  }
  [[nodiscard]] std::size_t lastUseOf(std::size_t step) const { return lastUses_[step]; }
  void setRound(std::size_t loop, llvm::Value* round) { rounds_[loop] = round; }

  /// Whether `add` makes the step's value.
  [[nodiscard]] bool isComputed(std::size_t index) const;
  LaneValue add(std::size_t index, unsigned row, const Vectors& mask, llvm::Value* isReached);
  /// This one keeps the values too.
  void addInAllRows(std::size_t index, const Vectors& mask, llvm::Value* isReached);

  Active activeIn(const LaneValue& mask);
  llvm::Value* isAnyReached(std::int64_t mask);
  /// Fails unless `holds`, if the step is reached at all.
  void require(llvm::Value* holds, llvm::Value* isReached);
  /// Builds a branch around `body`. The values in `results` are zero if it is skipped.
  void onlyIf(llvm::Value* condition, llvm::function_ref<void()> body,
              llvm::ArrayRef<LaneValue*> results);
  /// Builds a branch, each side of which sets all of `results`.
  void eitherWay(llvm::Value* condition, llvm::function_ref<void()> usually,
                 llvm::function_ref<void()> otherwise, llvm::ArrayRef<LaneValue*> results);

private:
  void addInvariant(std::size_t index);
  void addColumns(std::size_t index);
  LaneValue addExpression(const llvm::Instruction& origin, llvm::ArrayRef<LaneValue> operands,
                          const Vectors& mask);

  LaneBuilder& builder_;
  ArrayPlaces& places_;
  LaneMemory memory_;
  const LaneKernel& kernel_;
  const LinearKernel& steps_;
  const BlockSetting& setting_;
  Spread spread_;
  std::vector<llvm::SmallVector<LaneValue, 1>> values_;
  std::vector<std::size_t> lastUses_;
  llvm::DenseMap<std::size_t, llvm::Value*> rounds_;
};

} // namespace kiln::translator
