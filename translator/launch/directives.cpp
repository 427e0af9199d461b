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

bool isInWord(char each) { return llvm::isAlnum(each) || each == '_'; }

/// Also consumes the space after it.
StringRef consumeWord(StringRef& text) {
  const StringRef word = text.take_while(isInWord);
  text = skipSpace(text.drop_front(word.size()));
  return word;
}

HeaderName headerNameAt(StringRef text) {
  const bool isQuoted = text.consume_front("\"");
  if (!isQuoted && !text.consume_front("<")) return {};
  const StringRef line = text.take_until([](char each) { return each == '\n' || each == '\r'; });
  const std::size_t end = line.find(isQuoted ? '"' : '>');
  if (end == StringRef::npos) return {};
  return {line.take_front(end).str(), isQuoted};
}

/// `introducer` is `#` or its digraph.
void findAfter(StringRef introducer, StringRef text, Directives& found) {
  for (std::size_t at = 0; (at = text.find(introducer, at)) != StringRef::npos; ++at) {
    if (!startsLine(text.take_front(at))) continue;
    StringRef rest = skipSpace(text.drop_front(at + introducer.size()));
    const StringRef word = consumeWord(rest);
    if (word == "define") {
      const StringRef macro = consumeWord(rest);
      found.macros.emplace(macro, headerNameAt(rest));
    } else if (word == "include" || word == "include_next" || word == "import") {
      found.includes.push_back(
          {headerNameAt(rest), rest.take_while(isInWord).str(), word == "include_next"});
    }
  }
}

} // namespace

Directives findDirectives(StringRef text) {
  const std::string joined = joinContinuedLines(text);
  Directives found;
  findAfter("#", joined, found);
  findAfter("%:", joined, found);
  return found;
}

std::vector<StringRef> identifiersIn(StringRef text) {
  std::vector<StringRef> words;
  while (!(text = text.drop_until(isInWord)).empty()) words.push_back(consumeWord(text));
  return words;
}

} // namespace kiln::translator
