#include "command/symbol_rule.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace kiln::translator {

std::string printRules(const std::vector<SymbolRule>& rules) {
  std::string text;
  for (const SymbolRule& rule : rules)
    text += llvm::formatv("{0} {1:d} {2} {3}\n", static_cast<int>(rule.kind),
                          int{rule.forbidsOldName}, rule.suffix, llvm::join(rule.names, " "));
  return text;
}

std::vector<SymbolRule> parseRules(std::string_view text) {
  std::vector<SymbolRule> rules;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line, words);
    if (words.size() >= 3)
      rules.push_back({static_cast<SymbolRule::Kind>(std::stoi(words[0].str())),
                       {words.begin() + 3, words.end()},
                       words[2].str(),
                       words[1] == "1"});
  }
  return rules;
}

} // namespace kiln::translator
