#pragma once

#include "frontend/describe_data.hpp"
#include "frontend/reach.hpp"
#include "model/device_unit.hpp"

#include <clang/CodeGen/ModuleBuilder.h>

namespace kiln::translator {

/// Whether the variable's first value is in the AST, with no code to run.
bool hasKnownValue(const clang::VarDecl& variable);

/// Whether a kernel can have its own copy of the variable, as it always has that value.
bool isKnownConstant(const clang::VarDecl& variable, const ParsedUnit& parsed);

/// Makes each of the module's variables either a constant with an initialiser, or a declaration
/// that `hostGlobals` describes.
void describeGlobals(const ParsedUnit& parsed, const Reach& reach, clang::CodeGenerator& generator,
                     HostNames& names, ShapeBuilder& shapes, DeviceUnit& unit);

} // namespace kiln::translator
