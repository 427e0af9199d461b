// The thread pool stands in for an OpenCL CPU that nobody named, if a launch cannot tell.
#pragma once

#include "plan/footprint.hpp"
#include "plan/job.hpp"

namespace kiln::detail {

/// Whether the host compiler's code would fall short of OpenCL's: it aborts on a failed `assert`,
/// checks no index, and is slow at barriers. The job must have been translated.
bool needsTranslatedCode(const Job& job);

/// Why this launch must stay on OpenCL, although its kernel is built for the pool; or null.
const char* obstacleToStandIn(const Job& job, const Footprint& footprint);

} // namespace kiln::detail
