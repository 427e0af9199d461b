#pragma once

#include "frontend/reach.hpp"
#include "rewrite/name_types.hpp"
#include "rewrite/sites.hpp"

namespace kiln::translator {

/// Lets the end of the unit find each function's static that a kernel reaches in the host's memory:
///
///   static int calls;
///   struct KilnStatic7 { static const volatile void* kilnAddress() { return &calls; } };
///   static_assert(sizeof(KilnExport<KilnSite<7>, KilnStatic7>) != 0);
void exportStatics(const ParsedUnit& unit, const Reach& reach, Sites& sites, Namings& namings,
                   TokenEdits& edits);

} // namespace kiln::translator
