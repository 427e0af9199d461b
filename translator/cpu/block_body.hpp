// Runs a kernel's steps for one block of items, with loops that last until its last item leaves.
#pragma once

#include "cpu/array_places.hpp"
#include "cpu/block_setting.hpp"

namespace kiln::translator {

void buildBlockBody(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                    const BlockSetting& setting);

} // namespace kiln::translator
