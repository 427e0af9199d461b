#pragma once

#include "emit/structurize.hpp"

#include <llvm/ADT/DenseMap.h>

namespace kiln::translator {

/// For each statement, the variables to declare just before it, or in it if it is the one that sets
/// them. Each goes to its first mention in the innermost scope that holds all of its mentions.
using Declarations = llvm::DenseMap<const Statement*, std::vector<const llvm::Instruction*>>;

Declarations placeDeclarations(const StructuredFunction& function, const Variables& variables);

} // namespace kiln::translator
