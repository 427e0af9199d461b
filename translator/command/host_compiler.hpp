#pragma once

#include "command/compiler_command.hpp"

#include <map>

namespace kiln::translator {

/// What the user's compiler says about itself under the user's flags.
struct HostCompiler {
  std::string target; ///< As `-dumpmachine` gives it.
  bool isClang = false;
  int majorVersion = 0;
  long cplusplus = 0;
  /// Those that the compiler, its wrapper script and the flags define before any file is read. A
  /// function-like macro's parameters are part of its name.
  std::map<std::string, std::string, std::less<>> macros;
  Words systemIncludes;

  static HostCompiler probe(const CompilerCommand& command);
};

} // namespace kiln::translator
