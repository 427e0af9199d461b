// Tells a unit that cannot include Kiln from one that may, far faster than a preprocessor could.
#pragma once

#include "command/compiler_command.hpp"

namespace kiln::translator {

struct IncludeScan {
  /// False only if no choice of macros would reach Kiln.
  bool mayIncludeKiln = false;
  /// Under OFFLOAD, false only if none of the files has an OpenMP pragma or an execution policy.
  bool mayHaveParallelCode = false;
  /// False if some file may have been missed, as when a macro composes its name.
  bool isComplete = true;
  /// Of the contents of every file reached.
  std::string digest;
};

/// Follows every `#include`, whatever the conditions around it, to every file that it could mean.
/// It stays out of the standard library.
IncludeScan scanIncludes(const CompilerCommand& command, const std::string& source);

} // namespace kiln::translator
