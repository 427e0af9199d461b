#pragma once

#include "driver/other_sources.hpp"
#include "model/device_unit.hpp"

namespace kiln::translator {

/// Parsing a source takes as long as compiling it, so the first search skips those whose text does
/// not name what is missing. A macro or an included file may still define it there.
enum class Search : std::uint8_t { ByName, Everywhere };

/// Adds the unit's missing definitions from these sources, each read with its own flags. Gives the
/// files that it took them from, with their headers.
Words linkDefinitions(DeviceUnit& unit, const std::vector<OtherSource>& sources, Search search,
                      std::vector<Diagnostic>& diagnostics);

} // namespace kiln::translator
