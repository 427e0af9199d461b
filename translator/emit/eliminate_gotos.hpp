#pragma once

#include "emit/statement.hpp"
#include "emit/variables.hpp"

namespace kiln::translator {

/// Turns each `Goto` that it can into falling through, `break` or `continue`, drops the labels that
/// are then unused, and gives loops their `while` or `for` form.
void eliminateGotos(Statements& body, const Variables& variables);

} // namespace kiln::translator
