#pragma once

#include "emit/places.hpp"

namespace kiln::translator {

/// LLVM's integers have no sign, so each value is given the one that needs the fewest casts.
/// Arithmetic that may wrap round is unsigned.
class Signs {
public:
  explicit Signs(const Places& places) : places_(places) {}

  bool isUnsigned(const llvm::Value& value);

  void set(const llvm::Value& value, bool isUnsigned) { known_[&value] = isUnsigned; }

private:
  bool inferUnsigned(const llvm::Instruction& instruction);

  const Places& places_;
  llvm::DenseMap<const llvm::Value*, bool> known_;
};

} // namespace kiln::translator
