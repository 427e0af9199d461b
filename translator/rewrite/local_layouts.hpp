#pragma once

#include "frontend/type_walk.hpp"
#include "rewrite/token_edits.hpp"

namespace kiln::translator {

/// Has g++ confirm the layouts of the local classes among `crossing`. The end of the unit cannot
/// name them, so each gains a member function that asserts one of the layouts of its
/// instantiations.
void checkLocalLayouts(const ParsedUnit& unit, const TypeParts& crossing, TokenEdits& edits);

} // namespace kiln::translator
