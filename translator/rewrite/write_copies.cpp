#include "rewrite/write_copies.hpp"

#include "command/files.hpp"
#include "command/rewritten_unit.hpp"
#include "model/c_literal.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

#include <optional>

namespace kiln::translator {
namespace {

using namespace clang;

constexpr llvm::StringLiteral editsHeader = "kiln/detail/closure.hpp";

/// A header name has no escapes, so the delimiters have to suit the path.
std::string headerName(StringRef path) {
  const std::string whole =
      (llvm::sys::path::is_absolute(path) ? "" : relativePathPrefix()) + path.str();
  if (!StringRef(whole).contains('"')) return '"' + whole + '"';
  if (!StringRef(whole).contains('>')) return '<' + whole + '>';
  throw std::runtime_error("cannot include " + whole + ": its path has both '\"' and '>'");
}

class Copier {
public:
  Copier(const ParsedUnit& unit, FileEdits edits, const SourceEncoding& encoding,
         std::string directory)
      : unit_(unit), sources_(unit.sources()), edits_(std::move(edits)), encoding_(encoding),
        directory_(std::move(directory)) {}

  Copies write() {
    const FileID main = sources_.getMainFileID();
    const std::string definitions = this->definitions();
    copy(main);
    for (const auto& [file, edits] : edits_) copy(file);
    for (const Inclusion& inclusion : unit_.inclusions)
      if (inclusion.entered.isValid() && encoding_.isEdited(inclusion.file.getUniqueID()))
        copy(inclusion.entered);
    // A skipped `#pragma once` header must be skipped as the copy, so its includer is copied too.
    for (std::size_t known = 0; known != copies_.size();) {
      known = copies_.size();
      for (const Inclusion& inclusion : unit_.inclusions)
        if (copyOf(inclusion)) copy(sources_.getFileID(inclusion.hash));
    }
    for (const auto& [file, copied] : copies_)
      if (file != main)
        encoding_.writeSource(
            copied.path,
            editedText(file, unit_.isSystemFile(file) ? "#pragma GCC system_header\n" : ""));
    encoding_.writeSource(copies_[main].path, editedText(main, definitions + forcedIncludes()) +
                                                  "\n\n#include " +
                                                  headerName(descriptorsPath(directory_)) + "\n");
    writeFile(headerListPath(directory_), asFileList(unit_.userHeaders()));
    return std::move(copies_);
  }

private:
  void copy(FileID file) {
    if (sources_.getFileEntryRefForID(file) && !copies_.contains(file))
      copies_[file] = {
          rewrittenPath(directory_, static_cast<unsigned>(copies_.size()), nameOf(file)), {}};
  }

  [[nodiscard]] StringRef nameOf(FileID file) const {
    return sources_.getPresumedLoc(sources_.getLocForStartOfFile(file)).getFilename();
  }

  [[nodiscard]] const std::string* copyOf(const Inclusion& inclusion) const {
    if (const auto found = copies_.find(inclusion.entered); found != copies_.end())
      return &found->second.path;
    if (inclusion.entered.isValid()) return nullptr;
    if (!unit_.isPragmaOnce(inclusion.file)) return nullptr;
    for (const auto& [file, copied] : copies_)
      if (sources_.getFileEntryRefForID(file) == inclusion.file) return &copied.path;
    return nullptr;
  }

  [[nodiscard]] bool hasEditBefore(SourceLocation place) const {
    return llvm::any_of(edits_, [&](const auto& file) {
      return sources_.isBeforeInTranslationUnit(
          sources_.getComposedLoc(file.first, file.second.front().begin), place);
    });
  }

  /// What the edits need.
  [[nodiscard]] std::string definitions() const {
    std::string text = "#define KILN_TRANSLATED 1\n";
    if (!unit_.clangErrors.empty()) text += "#define KILN_DETAIL_PARTLY_READ 1\n";
    if (unit_.host.isClang)
      text += "#pragma clang diagnostic ignored \"-Wunused-lambda-capture\"\n";
    // Only if it must, since g++ uses no precompiled header that comes after a declaration.
    for (const Inclusion& inclusion : unit_.inclusions)
      if (inclusion.entered.isValid() && inclusion.spelledName == editsHeader &&
          hasEditBefore(inclusion.hash))
        text += "#include " + headerName(inclusion.file.getName()) + "\n";
    return text;
  }

  [[nodiscard]] std::string forcedIncludes() const {
    std::string text;
    for (const Inclusion& inclusion : unit_.inclusions) {
      if (sources_.getFileID(inclusion.hash) !=
              unit_.compiler.getPreprocessor().getPredefinesFileID() ||
          inclusion.spelledName == deviceLibraryName)
        continue;
      const std::string* copied = copyOf(inclusion);
      text +=
          "#include " + headerName(copied ? StringRef(*copied) : inclusion.file.getName()) + "\n";
    }
    return text;
  }

  /// The file beside `includer` that a quoted name means, if there is one.
  [[nodiscard]] std::optional<std::string> neighbour(FileID includer, StringRef name) const {
    if (llvm::sys::path::is_absolute(name)) return std::nullopt;
    llvm::SmallString<128> path(llvm::sys::path::parent_path(nameOf(includer)));
    llvm::sys::path::append(path, name);
    if (!llvm::sys::fs::is_regular_file(path)) return std::nullopt;
    return path.str().str();
  }

  /// Puts a header beside the copy that leads to the original's neighbour of that name, if it can.
  bool forward(FileID file, StringRef name) const {
    const std::optional<std::string> target = neighbour(file, name);
    const std::string& copied = copies_.at(file).path;
    if (!target || name.contains("..") ||
        llvm::sys::path::filename(name) == llvm::sys::path::filename(copied))
      return false;
    encoding_.writeSource((llvm::sys::path::parent_path(copied) + "/" + name).str(),
                          "#include " + headerName(*target) + "\n");
    return true;
  }

  void redirectInclusions(FileID file, std::vector<TextEdit>& edits) const {
    for (const Inclusion& inclusion : unit_.inclusions) {
      if (sources_.getFileID(inclusion.hash) != file) continue;
      std::optional<std::string> path;
      if (const std::string* copied = copyOf(inclusion))
        path = *copied;
      else if (inclusion.isNext)
        path = inclusion.file.getName().str();
      else if (!inclusion.isAngled)
        path = neighbour(file, inclusion.spelledName);
      // A macro may name another file for the host compiler.
      if (!path || (inclusion.isComputed && !inclusion.isNext && !copyOf(inclusion) &&
                    forward(file, inclusion.spelledName)))
        continue;
      TextEdit edit{sources_.getFileOffset(inclusion.hash), sources_.getFileOffset(inclusion.end),
                    "#include "};
      for (const char character : sources_.getBufferData(file).slice(edit.begin, edit.end))
        if (character == '\n') edit.text += "\\\n";
      edit.text += headerName(*path);
      edits.push_back(std::move(edit));
    }
  }

  /// Covers `__has_include`, and directives in branches that only the host compiler takes.
  void redirectQuotedNames(FileID file, std::vector<TextEdit>& edits) const {
    Lexer lexer(file, sources_.getBufferOrFake(file), sources_, unit_.compiler.getLangOpts());
    bool expectsName = false;
    bool hasComputedInclude = false;
    std::vector<StringRef> literals;
    Token previous;
    previous.startToken();
    for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof); previous = token) {
      hasComputedInclude |= expectsName && token.is(tok::raw_identifier);
      if (token.is(tok::string_literal)) {
        const StringRef name =
            StringRef(token.getLiteralData(), token.getLength()).drop_front().drop_back();
        const unsigned offset = sources_.getFileOffset(token.getLocation());
        if (!expectsName)
          literals.push_back(name);
        else if (const auto path = neighbour(file, name))
          edits.push_back({offset, offset + token.getLength(), headerName(*path)});
      }
      const StringRef word = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
      expectsName = (word == "include" && previous.is(tok::hash)) || word == "__has_include" ||
                    (expectsName && token.is(tok::l_paren));
    }
    if (hasComputedInclude)
      for (const StringRef name : literals) forward(file, name);
  }

  std::string editedText(FileID file, std::string text) {
    std::vector<TextEdit> edits = std::move(edits_[file]);
    redirectInclusions(file, edits);
    redirectQuotedNames(file, edits);
    const StringRef original = sources_.getBufferData(file);
    const StringRef byteOrderMark = "\xEF\xBB\xBF";
    text += "#line 1 " + stringLiteral(nameOf(file)) + "\n";
    edits.insert(
        edits.begin(),
        {0, original.starts_with(byteOrderMark) ? unsigned(byteOrderMark.size()) : 0, text});
    return applyEdits(original, std::move(edits),
                      [&](unsigned from, std::size_t to) { copies_[file].stretches[from] = to; });
  }

  const ParsedUnit& unit_;
  const SourceManager& sources_;
  FileEdits edits_;
  const SourceEncoding& encoding_;
  std::string directory_;
  Copies copies_;
};

} // namespace

Copies writeCopies(const ParsedUnit& unit, FileEdits edits, const SourceEncoding& encoding,
                   const std::string& directory) {
  return Copier(unit, std::move(edits), encoding, directory).write();
}

} // namespace kiln::translator
