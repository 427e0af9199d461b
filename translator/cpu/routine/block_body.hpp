// Runs a kernel's IR for one block of items. A loop lasts until the block's last item leaves it:
//
//   do {                     do {
//     x = f(x);        ->      x = f(x);
//   } while (x < n);           kept = running ? x : kept;
//                              running &= x < n;
//                            } while (any(running));
#pragma once

#include "cpu/lanes/array_places.hpp"
#include "cpu/routine/block_setting.hpp"

namespace kiln::translator {

void buildBlockBody(LaneBuilder& builder, ArrayPlaces& places, const LaneKernel& kernel,
                    const BlockSetting& setting);

} // namespace kiln::translator
