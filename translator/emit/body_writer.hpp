#pragma once

#include "emit/expressions.hpp"

namespace kiln::translator {

/// The statements of a lowered function, indented by one level.
std::string writeBody(llvm::Function& function, const Variables& variables,
                      ExpressionWriter& expressions);

} // namespace kiln::translator
