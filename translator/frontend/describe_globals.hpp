#pragma once

#include "frontend/describe_data.hpp"
#include "frontend/parse.hpp"
#include "model/device_unit.hpp"

#include <clang/CodeGen/ModuleBuilder.h>

namespace kiln::translator {

/// Whether the variable's first value is in the AST, with no code to run.
bool hasKnownValue(const clang::VarDecl& variable);

/// Makes each of the module's variables either a constant with an initialiser, or a declaration
/// that `hostGlobals` describes.
void describeGlobals(const ParsedUnit& parsed, clang::CodeGenerator& generator,
                     ShapeBuilder& shapes, DeviceUnit& unit);

} // namespace kiln::translator
