// What starts every program, plain or merged: pragmas, and the functions that OpenCL lacks. Where
// the runtime defines `KILN_PTX`, those use NVIDIA's own instructions.
#pragma once

#include "ir/kernel.hpp"

#include <map>

namespace kiln::detail::ir {

/// The name of the function that adds atomically to a `float` or `double` in this space.
std::string atomicAddHelper(Type type, Space space);

class Prelude {
public:
  bool usesDouble = false;
  bool usesLongAtomics = false;
  bool hasConstantArrays = false;

  /// Adds the function that the operation is spelled with, if it needs one. The type and the space
  /// are an atomic's.
  void defineFor(Op op, Type type = Type::Void, Space space = Space::Global);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::vector<std::string> functionNames() const;

private:
  /// Each one's text, and its name unless it is a macro.
  std::map<std::string, std::string> helpers_;
};

} // namespace kiln::detail::ir
