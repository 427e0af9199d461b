// Runs a variant for one item, with its own branches and no lanes.
#pragma once

#include "cpu/array_places.hpp"
#include "cpu/block_setting.hpp"

namespace kiln::translator {

/// Whether `buildScalarBody` knows all of the variant's instructions.
bool hasScalarForm(const LoweredVariant& variant);

/// It needs none of the kernel's steps.
void buildScalarBody(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                     const BlockSetting& setting);

} // namespace kiln::translator
