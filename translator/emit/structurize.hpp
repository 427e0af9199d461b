#pragma once

#include "emit/statement.hpp"
#include "emit/variables.hpp"

namespace kiln::translator {

struct StructuredFunction {
  Statements body;
  /// Some loop has two entries, so a `goto` may enter a scope.
  bool isIrreducible = false;
};

/// Places each block once, along the dominator tree: inside the branch that alone leads to it, or
/// after the construct whose paths meet there. Every other edge is a `Goto`.
StructuredFunction structurize(llvm::Function& function, const Variables& variables);

} // namespace kiln::translator
