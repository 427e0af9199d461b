// The Makefile rule that `-MD` and its relatives ask a compile to write.
#pragma once

#include "command/compiler_command.hpp"

#include <optional>

namespace kiln::translator {

struct DependencyRequest {
  Words flags; ///< Write the same rule without compiling.
  std::string file;

  /// `target` is the command's output.
  static std::optional<DependencyRequest> of(const CompilerCommand& command,
                                             const std::string& target);
};

/// Makes the rule in `file` depend on `path` too.
void addPrerequisite(const std::string& file, const std::string& path);

} // namespace kiln::translator
