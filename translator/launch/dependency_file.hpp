// The Makefile rule that `-MD` and its relatives ask a compile to write.
#pragma once

#include "command/compiler_command.hpp"

#include <optional>

namespace kiln::translator {

/// Relative, if the file is under the working directory. Ninja knows what it builds by that name,
/// and would take the absolute one for another file.
std::string nameForBuildTool(const std::string& absolutePath);

/// The files that a rule lists after its colon.
Words prerequisitesOf(std::string_view list);

struct DependencyRequest {
  std::string file;
  Words targets; ///< The flags that name the rule's targets.
  bool listsSystemHeaders = false;
  bool hasPhonyTargets = false;

  /// `target` is the command's output.
  static std::optional<DependencyRequest> of(const CompilerCommand& command,
                                             const std::string& target);

  /// Print the rule instead of compiling.
  [[nodiscard]] Words printingFlags() const;
  /// Writes the printed `rules` to the file, with `more` prerequisites.
  void write(std::string rules, const Words& more) const;
};

} // namespace kiln::translator
