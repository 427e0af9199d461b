#pragma once

#include "command/compiler_command.hpp"

namespace kiln::translator {

/// What the user's compiler says about itself under the user's flags.
struct HostCompiler {
  bool isClang = false;
  int majorVersion = 0;
  long cplusplus = 0;
  std::string openmp; ///< The value of `_OPENMP`, if defined.
  Words systemIncludes;

  static HostCompiler probe(const CompilerCommand& command);
};

} // namespace kiln::translator
