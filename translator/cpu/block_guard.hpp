// A guard's steps for one block, with branches around what no lane needs.
#pragma once

#include "cpu/block_values.hpp"

namespace kiln::translator {

void buildGuard(BlockValues& values, std::size_t guard);

} // namespace kiln::translator
