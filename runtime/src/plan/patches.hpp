#pragma once

#include "plan/packing.hpp"

namespace kiln::detail {

/// Gives each block the addresses that take the place of the host's pointers in it.
void addPatches(Packing& packing);

/// The parts of `pieces` that no patch covers.
Pieces withoutPatches(const Pieces& pieces, std::span<const Patch> patches);

} // namespace kiln::detail
