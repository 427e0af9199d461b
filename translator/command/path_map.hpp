// The renaming of files that `-ffile-prefix-map` and its relatives ask for.
#pragma once

#include "command/compiler_command.hpp"

namespace kiln::translator {

class PathMap {
public:
  struct Rule {
    std::string from;
    std::string to;
  };

  /// `kind` is "debug" for debug information, or "macro" for `__FILE__`.
  PathMap(const CompilerCommand& command, const std::string& kind);

  /// The last rule that matches wins.
  [[nodiscard]] std::string operator()(const std::string& path) const;
  [[nodiscard]] const std::vector<Rule>& rules() const { return rules_; }

private:
  std::vector<Rule> rules_;
};

} // namespace kiln::translator
