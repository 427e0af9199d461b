// The fitted shapes that the cost model is asked about.
#pragma once

#include "merge/block_shape.hpp"
#include "tune/workload.hpp"

#include <set>

namespace kiln::detail {

/// Those of exactly `items` items that are not staged.
std::set<BlockShape> shapesOf(const Workload& workload, int items);
std::set<BlockShape> stagedShapes(const Workload& workload);

} // namespace kiln::detail
