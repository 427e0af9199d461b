#pragma once

#include "native/native_program.hpp"

#include <kiln/range.hpp>

namespace kiln::detail {

/// Checks the arguments, waits for launches that conflict with them, uploads, runs and downloads.
void launchNative(Context& context, NativeProgram& program, const std::string& name,
                  const Range& range, std::span<const ProgramArgument> arguments, Profile& profile);

} // namespace kiln::detail
