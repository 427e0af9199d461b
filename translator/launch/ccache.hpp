// Puts ccache in front of the launcher, so that a hit saves the translation as well as the compile.
#pragma once

#include "launch/include_scan.hpp"
#include "launch/tools.hpp"

namespace kiln::translator {

/// Whether ccache is the last wrapper, or the compiler's name is a link to it.
bool usesCcache(const CompilerCommand& command);

/// Has ccache look up the user's own command, with all that translation depends on added to its
/// key. When it wants a compiler, it calls the launcher again. `arguments` follow the compiler.
int runThroughCcache(const CompilerCommand& command, const Words& arguments,
                     const IncludeScan& scan, const Tools& tools);

} // namespace kiln::translator
