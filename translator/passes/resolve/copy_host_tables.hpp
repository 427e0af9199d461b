#pragma once

#include "model/device_unit.hpp"

namespace kiln::translator {

/// A constant table lies in the program's text, which cannot hold the address of a host variable.
/// So each table that points to one, or to another such table, becomes a private variable that the
/// kernel fills as it starts. Returns whether there was any.
bool copyHostTables(llvm::Function& function, const DeviceUnit& unit);

} // namespace kiln::translator
