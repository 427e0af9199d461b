// Builds and keeps the value of each instruction in each row of a block.
#pragma once

#include "cpu/lanes/lane_memory.hpp"
#include "cpu/routine/block_setting.hpp"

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

  /// An instruction has one value for all rows, or one for each.
  llvm::SmallVector<LaneValue, 1>& operator[](ir::Ref ref) { return values_[ref]; }
  [[nodiscard]] unsigned rowsOf(ir::Ref ref) const {
    return spread_.across[ref].isUniform() ? 1 : builder_.form().rows;
  }
  [[nodiscard]] LaneValue of(ir::Ref ref, unsigned row) const {
    return ref == ir::none ? LaneValue() : values_[ref][values_[ref].size() == 1 ? 0 : row];
  }
  [[nodiscard]] ir::Ref lastUseOf(ir::Ref ref) const { return lastUses_[ref]; }
  void setIteration(ir::Ref loop, llvm::Value* iteration) { iterations_[loop] = iteration; }

  /// Whether `add` makes its value.
  [[nodiscard]] bool isComputed(ir::Ref ref) const;
  LaneValue add(ir::Ref ref, unsigned row, const Vectors& mask, llvm::Value* isReached);
  /// This one keeps the values too.
  void addInAllRows(ir::Ref ref, const Vectors& mask, llvm::Value* isReached);

  Active activeIn(const LaneValue& mask);
  llvm::Value* isAnyReached(ir::Ref mask);
  /// Fails unless `holds`, if the place is reached at all.
  void require(llvm::Value* holds, llvm::Value* isReached);
  /// Builds a branch around `body`. The values in `results` are zero if it is skipped.
  void onlyIf(llvm::Value* condition, llvm::function_ref<void()> body,
              llvm::ArrayRef<LaneValue*> results);
  /// Builds a branch, each side of which sets all of `results`.
  void eitherWay(llvm::Value* condition, llvm::function_ref<void()> usually,
                 llvm::function_ref<void()> otherwise, llvm::ArrayRef<LaneValue*> results);

private:
  void addLeaf(ir::Ref ref);
  void addColumns(ir::Ref ref);
  LaneValue addQuery(const ir::Instruction& query, unsigned row);
  LaneValue addLoad(ir::Ref ref, unsigned row, const Vectors& mask);
  LaneValue addComputation(const ir::Instruction& each, llvm::ArrayRef<LaneValue> operands,
                           const Vectors& mask);

  LaneBuilder& builder_;
  ArrayPlaces& places_;
  LaneMemory memory_;
  const LaneKernel& kernel_;
  const ir::Kernel& code_;
  const BlockSetting& setting_;
  Spread spread_;
  std::vector<llvm::SmallVector<LaneValue, 1>> values_;
  ir::Refs lastUses_;
  llvm::DenseMap<ir::Ref, llvm::Value*> iterations_;
};

} // namespace kiln::translator
