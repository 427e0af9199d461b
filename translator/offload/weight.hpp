#pragma once

#include "offload/source.hpp"

namespace kiln::translator::offload {

/// A guess at how many operations one execution takes.
double weightOf(const clang::Stmt* statement, const Source& source);

} // namespace kiln::translator::offload
