// Code that Clang compiles, but not to what the host's program does.
#pragma once

#include "frontend/parse.hpp"
#include "model/device_unit.hpp"

namespace kiln::translator {

/// Adds what is wrong with running this definition of the function on a device.
void findObjections(const clang::FunctionDecl& declaration, llvm::Function& function,
                    const ParsedUnit& parsed, bool isStrict, std::vector<Objection>& objections);

/// Whether each thread has its own, by the language or by OpenMP.
bool isPerThread(const clang::VarDecl& variable, const ParsedUnit& parsed);

} // namespace kiln::translator
