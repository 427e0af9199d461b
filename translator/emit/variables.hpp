#pragma once

#include "emit/vector_accesses.hpp"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

#include <map>
#include <vector>

namespace kiln::translator {

/// Decides which instructions get a statement of their own, and which are printed inside the
/// expression that uses them.
class Variables {
public:
  explicit Variables(const LoweredVariant& variant);

  [[nodiscard]] bool isNested(const llvm::Value& value) const { return nested_.contains(&value); }
  /// Neither nested, nor a phi, a placeholder or a terminator.
  [[nodiscard]] bool isStatement(const llvm::Instruction& instruction) const;

  /// The variable of a vector load is its anchor's, and the other components are nested.
  [[nodiscard]] const VectorAccess* vectorOf(const llvm::Value& value) const {
    return vectors_.find(value);
  }

  /// Calls `visit` for each variable that the value's expression reads.
  void forEachRead(const llvm::Value& value,
                   llvm::function_ref<void(const llvm::Instruction&)> visit) const;
  [[nodiscard]] bool reads(const llvm::Value& value, const llvm::Value& variable) const;

  /// As `getIncomingValueForBlock`, which searches. The block where failures meet may have an edge
  /// for each statement.
  [[nodiscard]] const llvm::Value& incomingValue(const llvm::PHINode& phi,
                                                 const llvm::BasicBlock& from) const {
    return *incomingValues_.at({&phi, &from});
  }

  /// The phis that an edge sets, ordered so that none is set while another's value still needs it.
  [[nodiscard]] const std::vector<const llvm::PHINode*>&
  copiesOn(const llvm::BasicBlock& from, const llvm::BasicBlock& to) const {
    return copies_.at({&from, &to});
  }

private:
  void chooseNested(const llvm::BasicBlock& block);
  void orderCopies(const llvm::BasicBlock& from, const llvm::BasicBlock& to);

  VectorAccesses vectors_;
  llvm::DenseSet<const llvm::Value*> nested_;
  llvm::DenseMap<std::pair<const llvm::PHINode*, const llvm::BasicBlock*>, const llvm::Value*>
      incomingValues_;
  std::map<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>,
           std::vector<const llvm::PHINode*>>
      copies_;
};

} // namespace kiln::translator
