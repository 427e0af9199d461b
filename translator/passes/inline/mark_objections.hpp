#pragma once

#include "model/device_unit.hpp"

namespace kiln::translator {

/// Starts each function that the front end objects to with a marker, which is an error for any
/// kernel in which it proves to be live.
void markObjections(const DeviceUnit& unit);

} // namespace kiln::translator
