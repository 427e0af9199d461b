// The launcher's flow for one command.
#pragma once

#include "command/compiler_command.hpp"
#include "launch/tools.hpp"

namespace kiln::translator {

/// Runs a compiler's command line, translating each unit that includes Kiln, and returns its exit
/// status. If there is nothing to translate, this process becomes the command.
int launch(const Words& words, const Tools& tools);

} // namespace kiln::translator
