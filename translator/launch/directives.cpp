#include "launch/directives.hpp"

#include <llvm/ADT/StringExtras.h>

namespace kiln::translator {
namespace {

using llvm::StringRef;

constexpr llvm::StringLiteral blanks = " \t\f\v";

std::string joinContinuedLines(StringRef text) {
  std::string joined;
  joined.reserve(text.size());
  for (std::size_t at = 0; (at = text.find('\\')) != StringRef::npos;) {
    joined += text.take_front(at);
    text = text.drop_front(at + 1);
    StringRef after = text.ltrim(blanks);
    if (after.consume_front("\r\n") || after.consume_front("\n") || after.consume_front("\r"))
      text = after;
    else
      joined += '\\';
  }
  return joined += text;
}

StringRef skipSpace(StringRef text) {
  while ((text = text.ltrim(blanks)).consume_front("/*")) text = text.split("*/").second;
  return text;
}

bool startsLine(StringRef before) {
  before = before.rtrim(blanks);
  return before.empty() || before.back() == '\n' || before.back() == '\r' ||
         before.ends_with("*/") || before == "\xEF\xBB\xBF";
}

/// `introducer` is `#` or its digraph.
void findAfter(StringRef introducer, StringRef text, std::vector<IncludeDirective>& found) {
  for (std::size_t at = 0; (at = text.find(introducer, at)) != StringRef::npos; ++at) {
    StringRef rest = skipSpace(text.drop_front(at + introducer.size()));
    const StringRef word =
        rest.take_while([](char each) { return llvm::isAlnum(each) || each == '_'; });
    if ((word != "include" && word != "include_next" && word != "import") ||
        !startsLine(text.take_front(at)))
      continue;
    rest = skipSpace(rest.drop_front(word.size()));
    IncludeDirective directive{{}, rest.starts_with("\""), word == "include_next"};
    if (directive.isQuoted || rest.starts_with("<"))
      directive.name = rest.drop_front().split(directive.isQuoted ? '"' : '>').first;
    found.push_back(std::move(directive));
  }
}

} // namespace

std::vector<IncludeDirective> findIncludeDirectives(StringRef text) {
  const std::string joined = joinContinuedLines(text);
  std::vector<IncludeDirective> found;
  findAfter("#", joined, found);
  findAfter("%:", joined, found);
  return found;
}

} // namespace kiln::translator
