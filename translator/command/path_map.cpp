#include "command/path_map.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace kiln::translator {

PathMap::PathMap(const CompilerCommand& command, const std::string& kind) {
  const std::string own = "-f" + kind + "-prefix-map";
  for (const Option& option : command.options) {
    const auto [name, rule] = llvm::StringRef(option.words[0]).split('=');
    if (name != "-ffile-prefix-map" && name != own) continue;
    const auto [from, to] = rule.rsplit('=');
    rules_.push_back({from.str(), to.str()});
  }
}

std::string PathMap::operator()(const std::string& path) const {
  for (const Rule& rule : llvm::reverse(rules_))
    if (path.starts_with(rule.from)) return rule.to + path.substr(rule.from.size());
  return path;
}

} // namespace kiln::translator
