// Runs a variant for one item, with its own branches and no lanes.
#pragma once

#include "cpu/lanes/array_places.hpp"
#include "cpu/routine/block_setting.hpp"

namespace kiln::translator {

/// It copies the variant's LLVM function, so it needs no kernel IR.
void buildScalarBody(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                     const BlockSetting& setting);

} // namespace kiln::translator
