// The parameters of a hand-written kernel, and which arguments suit them.
#pragma once

#include "opencl/api.hpp"

#include <kiln/detail/program_argument.hpp>

#include <span>
#include <string>
#include <vector>

namespace kiln::detail {

struct NativeParameter {
  enum class Kind : std::uint8_t { Value, ConstMemory, Memory, Local, Unsupported };

  Kind kind;
  std::string declaration; ///< For messages.
  /// Of the value, or of what it points to; `Other` unless the type is a built-in number or vector.
  NumberType type;
  std::size_t size; ///< Of that type, or 0 if unknown.
};

/// The kernel must have been built from source with `-cl-kernel-arg-info`.
std::vector<NativeParameter> parametersOf(cl_kernel kernel);

/// Throws `DeviceError` for the first argument that cannot be meant for its parameter.
void checkArguments(std::span<const NativeParameter> parameters,
                    std::span<const ProgramArgument> arguments);

/// The error for an argument of the wrong type.
DeviceError mismatch(std::size_t index, const NativeParameter& parameter,
                     const ProgramArgument& argument);

} // namespace kiln::detail
