#include "offload/directives.hpp"

#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

int depthChange(StringRef token) {
  if (llvm::is_contained({"(", "[", "{"}, token)) return 1;
  return llvm::is_contained({")", "]", "}"}, token) ? -1 : 0;
}

bool continuesName(const Words& names, StringRef word) {
  if (names.empty()) return true;
  if (names.front() == "target" && llvm::is_contained({"data", "update", "enter", "exit"}, word))
    return true;
  return llvm::is_contained({"parallel", "for", "simd", "loop", "teams", "distribute", "taskloop",
                             "sections", "master", "masked"},
                            word);
}

void readWords(llvm::ArrayRef<std::string> words, Directive& directive) {
  for (; !words.empty() && continuesName(directive.names, words[0]); words = words.drop_front())
    directive.names.push_back(words[0]);
  int depth = 0;
  for (const std::string& word : words) {
    const int before = std::exchange(depth, depth + depthChange(word));
    if (before == 0 && word == ",") continue;
    if (before == 0 && (depth == 0 || directive.clauses.empty()))
      directive.clauses.push_back({depth == 0 ? word : "", {}});
    if (before != 0 && depth != 0) directive.clauses.back().arguments.push_back(word);
  }
}

class Recorder : public PPCallbacks, PragmaHandler {
public:
  Recorder(const ParsedUnit& unit, Directives& directives)
      : PragmaHandler("omp"), unit_(unit), directives_(directives) {}

  /// The parser installs a handler that discards them, and does so after this object is made.
  /// Handlers are removed by name, and stay their owner's.
  void PragmaDirective(SourceLocation, PragmaIntroducerKind) override {
    if (std::exchange(isInstalled_, true)) return;
    unit_.compiler.getPreprocessor().RemovePragmaHandler(this);
    unit_.compiler.getPreprocessor().AddPragmaHandler(this);
  }

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer introducer, Token&) override {
    Words words;
    for (Token token; preprocessor.Lex(token), token.isNot(tok::eod);)
      words.push_back(preprocessor.getSpelling(token));
    if (words.empty()) return;
    readWords(words, directives_.emplace_back(introducer.Loc, unit_.tokens.size()));
  }

private:
  const ParsedUnit& unit_;
  Directives& directives_;
  bool isInstalled_ = false;
};

} // namespace

bool Directive::has(StringRef name) const { return llvm::is_contained(names, name); }

const Clause* Directive::find(StringRef clause) const {
  const auto found =
      llvm::find_if(clauses, [&](const Clause& each) { return each.name == clause; });
  return found != clauses.end() ? &*found : nullptr;
}

bool Directive::sharesLoop() const {
  return !isStandAlone() && (has("for") || has("loop") || has("distribute") || has("taskloop"));
}

bool Directive::isInert() const {
  if (names[0] == "target") return has("data") || has("update");
  return llvm::is_contained({"declare", "begin", "end", "requires", "nothing", "assume", "assumes"},
                            names[0]);
}

bool Directive::isStandAlone() const {
  return llvm::is_contained({"barrier", "flush", "taskwait", "taskyield", "threadprivate", "cancel",
                             "cancellation", "scan", "depobj", "error"},
                            names[0]) ||
         isInert();
}

std::string Directive::quoted() const { return "'omp " + llvm::join(names, " ") + "'"; }

void recordDirectives(const ParsedUnit& unit, Directives& directives) {
  unit.compiler.getPreprocessor().addPPCallbacks(std::make_unique<Recorder>(unit, directives));
}

std::vector<Words> splitAt(const Words& tokens, StringRef separator) {
  std::vector<Words> parts(1);
  int depth = 0;
  for (const std::string& token : tokens) {
    depth += depthChange(token);
    if (depth == 0 && token == separator)
      parts.emplace_back();
    else
      parts.back().push_back(token);
  }
  return parts;
}

} // namespace kiln::translator::offload
