#pragma once

#include "cpu/machine/machine_code.hpp"

namespace kiln::translator {

/// C++ for `const std::byte* name()`, which gives the address of the code.
///
/// The code is data in an `asm` statement, with no reference to or from another symbol. So it suits
/// any assembler syntax, code model or link-time optimiser. Its local symbols are for profilers.
std::string writeMachineCode(const LinkedCode& code, const std::string& name);

} // namespace kiln::translator
