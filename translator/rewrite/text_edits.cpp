#include "rewrite/text_edits.hpp"

#include "model/c_literal.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

#include <set>

namespace kiln::translator {
namespace {

using namespace clang;

/// Text in which tokens can be put back at their own line and column.
class PlacedText {
public:
  PlacedText(const SourceManager& sources, SourceLocation start) : sources_(sources) {
    const PresumedLoc place = sources.getPresumedLoc(start);
    line_ = place.getLine();
    column_ = place.getColumn();
  }

  void add(StringRef text) {
    text_ += text;
    column_ += text.size();
    if (text.contains('\n')) line_ = 0;
  }

  void moveTo(SourceLocation location, bool exactColumn) {
    const PresumedLoc place = sources_.getPresumedLoc(location);
    if (place.getLine() != line_ || (exactColumn && place.getColumn() < column_)) {
      line_ = place.getLine();
      column_ = 1;
      text_ += "\n#line " + std::to_string(line_) + "\n";
    }
    if (place.getColumn() > column_) add(std::string(place.getColumn() - column_, ' '));
  }

  std::string take() { return std::move(text_); }

private:
  const SourceManager& sources_;
  std::string text_;
  unsigned line_;
  std::size_t column_;
};

class Converter {
public:
  Converter(const ParsedUnit& unit, const TokenEdits& edits)
      : unit_(unit), sources_(unit.sources()), edits_(edits.all()) {}

  FileEdits convert() {
    std::size_t done = 0;
    for (const auto& [index, edit] : edits_) {
      if (index < done) continue;
      const Token& token = unit_.tokens[index];
      if (token.getLocation().isMacroID()) {
        done = expandInvocation(index);
        continue;
      }
      PlacedText text(sources_, token.getLocation());
      const std::set<StringRef> macros = unit_.macrosIn(edit.before + " " + edit.after);
      hide(text, macros);
      addToken(text, index);
      restore(text, macros);
      replace(token.getLocation(), token.getEndLoc(), text);
    }
    return std::move(files_);
  }

  [[nodiscard]] TextEdit insertion(SourceLocation place, const std::string& inserted) const {
    PlacedText text(sources_, place);
    const std::set<StringRef> macros = unit_.macrosIn(inserted);
    hide(text, macros);
    text.add(inserted + "\n");
    restore(text, macros);
    text.moveTo(place, true);
    return {sources_.getFileOffset(place), sources_.getFileOffset(place), text.take()};
  }

  [[nodiscard]] std::string copy(TokenRange range) const {
    PlacedText text(sources_, unit_.tokens[range.begin].getLocation());
    text.add("\n");
    for (std::size_t index = range.begin; index < range.end; ++index) {
      const auto edit = edits_.find(index);
      if (edit != edits_.end()) text.add(edit->second.before);
      if (edit == edits_.end() || !edit->second.removed) {
        text.moveTo(sources_.getFileLoc(unit_.tokens[index].getLocation()), false);
        text.add(unit_.compiler.getPreprocessor().getSpelling(unit_.tokens[index]) + " ");
      }
      if (edit != edits_.end()) text.add(edit->second.after);
    }
    return text.take();
  }

private:
  static void hide(PlacedText& text, const std::set<StringRef>& macros) {
    for (const StringRef name : macros)
      text.add(("\n#pragma push_macro(\"" + name + "\")\n#undef " + name + "\n").str());
  }

  static void restore(PlacedText& text, const std::set<StringRef>& macros) {
    for (const StringRef name : macros) text.add(("\n#pragma pop_macro(\"" + name + "\")\n").str());
  }

  void addToken(PlacedText& text, std::size_t index) const {
    const Token& token = unit_.tokens[index];
    const auto found = edits_.find(index);
    const TokenEdit edit = found == edits_.end() ? TokenEdit() : found->second;
    text.add(edit.before);
    const SourceLocation written = sources_.getFileLoc(token.getLocation());
    text.moveTo(written, written == sources_.getSpellingLoc(token.getLocation()));
    if (!edit.removed) text.add(unit_.compiler.getPreprocessor().getSpelling(token));
    text.add(edit.after);
  }

  void replace(SourceLocation begin, SourceLocation end, PlacedText& text) {
    text.moveTo(end, true);
    const auto [file, offset] = sources_.getDecomposedLoc(begin);
    files_[file].push_back({offset, sources_.getFileOffset(end), text.take()});
  }

  /// `KILN_HOST_ONLY` has to stay a macro: it expands to something only for the translator.
  [[nodiscard]] bool startsHostOnlyMark(std::size_t index) const {
    return unit_.tokens[index].is(tok::kw___attribute) &&
           index + hostOnlyTokens <= unit_.tokens.size() &&
           unit_.compiler.getPreprocessor().getSpelling(unit_.tokens[index + hostOnlyName]) ==
               "\"kiln_host_only\"";
  }

  /// The names in an invocation's expansion and its edits that a second pass could expand, as the
  /// first did not.
  [[nodiscard]] std::set<StringRef> macroNamesFrom(std::size_t index) const {
    const SourceLocation begin = sources_.getExpansionLoc(unit_.tokens[index].getLocation());
    std::set<StringRef> names;
    for (; sources_.getExpansionLoc(unit_.tokens[index].getLocation()) == begin; ++index) {
      if (const IdentifierInfo* name = unit_.tokens[index].getIdentifierInfo();
          name && name->hadMacroDefinition())
        names.insert(name->getName());
      if (const auto edit = edits_.find(index); edit != edits_.end())
        names.merge(unit_.macrosIn(edit->second.before + " " + edit->second.after));
    }
    return names;
  }

  /// Directives among an invocation's arguments still hold after it.
  void addDirectives(PlacedText& text, SourceRange invocation) const {
    const auto [file, offset] = sources_.getDecomposedLoc(invocation.getBegin());
    const StringRef source = sources_.getBufferData(file);
    Lexer lexer(sources_.getLocForStartOfFile(file), unit_.compiler.getLangOpts(), source.begin(),
                source.begin() + offset, source.end());
    for (Token token; lexer.LexFromRawLexer(token), token.getLocation() < invocation.getEnd();) {
      if (token.isNot(tok::hash) || !token.isAtStartOfLine()) continue;
      const unsigned begin = sources_.getFileOffset(token.getLocation());
      lexer.setParsingPreprocessorDirective(true);
      while (!token.isOneOf(tok::eod, tok::eof)) lexer.LexFromRawLexer(token);
      text.add(
          ("\n" + source.slice(begin, sources_.getFileOffset(token.getLocation())) + "\n").str());
    }
  }

  /// Returns the index after the invocation's last token.
  std::size_t expandInvocation(std::size_t index) {
    const auto invocation = [&](std::size_t at) {
      return sources_.getExpansionRange(unit_.tokens[at].getLocation());
    };
    const SourceLocation begin = invocation(index).getBegin();
    while (index > 0 && invocation(index - 1).getBegin() == begin) --index;

    PlacedText text(sources_, begin);
    const std::set<StringRef> macros = macroNamesFrom(index);
    hide(text, macros);
    SourceLocation last = begin;
    while (invocation(index).getBegin() == begin) {
      last = std::max(last, invocation(index).getEnd());
      addPragmas(text, index, {begin, last});
      const bool isMark = startsHostOnlyMark(index);
      if (isMark)
        text.add(" KILN_HOST_ONLY");
      else
        addToken(text, index);
      text.add(" ");
      index += isMark ? hostOnlyTokens : 1;
    }
    addPragmas(text, index, {begin, last});
    restore(text, macros);
    addDirectives(text, {begin, last});
    // Later uses of __COUNTER__ must not get the values that this invocation took.
    for (const SourceLocation use : unit_.counterUses)
      if (sources_.isPointWithin(sources_.getExpansionLoc(use), begin, last))
        text.add(" KILN_DETAIL_DISCARD(__COUNTER__) ");
    replace(begin, Lexer::getLocForEndOfToken(last, 0, sources_, unit_.compiler.getLangOpts()),
            text);
    return index;
  }

  void addPragmas(PlacedText& text, std::size_t index, SourceRange invocation) const {
    for (const auto& [at, pragma] : llvm::make_range(unit_.pragmas.equal_range(index)))
      if (sources_.isPointWithin(sources_.getExpansionLoc(pragma.location), invocation.getBegin(),
                                 invocation.getEnd()) &&
          (unit_.host.isClang || !StringRef(pragma.text).starts_with("clang")))
        text.add(" _Pragma(" + unevaluatedLiteral(pragma.text) + ") ");
  }

  // __attribute__ ( ( annotate ( "kiln_host_only" ) ) )
  static constexpr std::size_t hostOnlyTokens = 9;
  static constexpr std::size_t hostOnlyName = 5;

  const ParsedUnit& unit_;
  const SourceManager& sources_;
  const std::map<std::size_t, TokenEdit>& edits_;
  FileEdits files_;
};

} // namespace

FileEdits toTextEdits(const ParsedUnit& unit, const TokenEdits& edits) {
  return Converter(unit, edits).convert();
}

TextEdit insertionAt(SourceLocation place, const std::string& text, const ParsedUnit& unit) {
  return Converter(unit, TokenEdits(unit)).insertion(place, text);
}

std::string copyTokens(const ParsedUnit& unit, TokenRange range, const TokenEdits& edits) {
  return Converter(unit, edits).copy(range);
}

std::string applyEdits(StringRef original, std::vector<TextEdit> edits,
                       llvm::function_ref<void(unsigned, std::size_t)> noteStretch) {
  std::ranges::stable_sort(edits, {}, &TextEdit::begin);
  std::string text;
  unsigned done = 0;
  for (const TextEdit& edit : edits) {
    if (edit.begin < done) continue; // Inside a directive or invocation that was replaced whole.
    text += original.slice(done, edit.begin);
    text += edit.text;
    done = edit.end;
    if (noteStretch) noteStretch(done, text.size());
  }
  return text + original.substr(done).str();
}

} // namespace kiln::translator
