// Takes what has been refused out of a kernel, so that the later passes can look for more faults.
#pragma once

#include "model/ir.hpp"

namespace kiln::translator {

/// A value about which nothing is known. An access through it, as a pointer, is only a consequence
/// of the fault that made it.
llvm::Value* unknownValue(Builder& builder, llvm::Type* type);

/// Replaces an instruction by an unknown value. Its operands stay alive, and so does any access
/// that it makes, since those may have faults too.
void excise(llvm::Instruction& refused);

/// Replaces each computed `goto` by a problem marker and a `switch` over its labels, so that the
/// function can be inlined.
void exciseComputedGotos(llvm::Function& function);

} // namespace kiln::translator
