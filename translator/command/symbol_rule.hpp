// An edit that changes a lambda's layout leaves the symbols that depend on it with their names. The
// linker must not mix those with the copies of a unit that lacks the edit, so the translator says
// which they are, and the launcher renames them in the object file.
#pragma once

#include "command/compiler_command.hpp"

namespace kiln::translator {

struct SymbolRule {
  /// A symbol takes the first rule that applies, and they are sorted by this.
  enum class Kind : std::uint8_t {
    Symbol,  ///< The one that `names` holds.
    Exempt,  ///< The one that `names` holds keeps its name, though a later rule would match it.
    Class,   ///< Any code, even if it is only declared. A unit without the edit then does not link.
    Data,    ///< A weak variable.
    Code,    ///< Weak code.
    Unnamed, ///< Weak code whose name has a lambda or an unnamed class in it.
  };

  Kind kind;
  /// The identifiers that a symbol must all hold. The compilers mangle these alike, and no more.
  Words names;
  /// What the symbol gains. It is the same in units that may share the symbol.
  std::string suffix;
  /// For a variable that must not exist twice: a unit that has it under the old name does not link.
  bool forbidsOldName = false;

  auto operator<=>(const SymbolRule&) const = default;
};

std::string printRules(const std::vector<SymbolRule>& rules);
std::vector<SymbolRule> parseRules(std::string_view text);

} // namespace kiln::translator
