#include "frontend/host_macros.hpp"

#include "command/rewritten_unit.hpp"
#include "frontend/find_kernels.hpp"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/MapVector.h>

namespace kiln::translator {
namespace {

using namespace clang;

/// The host's definition of `X` is given to Clang as this prefix and `X`.
constexpr llvm::StringLiteral hostPrefix = "__kiln_host";
/// What a query such as `__has_builtin(x)` expands to. Its value is set each time.
constexpr llvm::StringLiteral answerMacro = "__kiln_answer";
constexpr llvm::StringLiteral lineMacro = "__kiln_line";

/// Definitions that are not in force, and take turns with those that are. Null is no definition.
using Definitions = llvm::MapVector<IdentifierInfo*, MacroInfo*>;

class MacroSwitch : public PPCallbacks {
public:
  explicit MacroSwitch(const ParsedUnit& unit)
      : unit_(unit), preprocessor_(unit.compiler.getPreprocessor()) {}

  void FileChanged(SourceLocation location, FileChangeReason reason, SrcMgr::CharacteristicKind,
                   FileID) override {
    if (reason == ExitFile) exchange(std::exchange(hiddenFromLibrary_, {}), location);
    // The flags come after the main file is entered, and before any of it is read.
    if (!answer_ && !start(location)) return;
    const StringRef file = unit_.sources().getPresumedLoc(location).getFilename();
    const bool isLibrary = file == deviceLibraryName;
    if (const bool isUsers = !isLibrary && isUserCode(location, unit_);
        std::exchange(isHostsInForce_, isUsers) != isUsers)
      other_ = exchange(std::move(other_), location);
    if (isLibrary && reason == EnterFile) hiddenFromLibrary_ = exchange(noUserMacros(), location);
  }

  void MacroExpands(const Token& name, const MacroDefinition& definition, SourceRange,
                    const MacroArgs* arguments) override {
    MacroInfo* macro = definition.getMacroInfo();
    if (isHostsInForce_ && name.getIdentifierInfo()->isStr("__has_include")) {
      hideClangsHeaders();
    } else if (macro == line_) {
      // Inside an invocation of several lines, g++ gives the first and Clang the last.
      const SourceManager& sources = unit_.sources();
      setValue(*line_, std::to_string(sources.getPresumedLineNumber(
                           sources.getExpansionLoc(name.getLocation()))));
    } else if (arguments && queries_.contains(macro)) {
      std::string query = name.getIdentifierInfo()->getName().str() + "(";
      for (const Token* token = arguments->getUnexpArgument(0); token->isNot(tok::eof); ++token)
        query += preprocessor_.getSpelling(*token);
      setValue(*answer_, ask(query + ")"));
    }
  }

  void HasInclude(SourceLocation, StringRef, bool, OptionalFileEntryRef,
                  SrcMgr::CharacteristicKind) override {
    if (hiddenHeaders_) *hiddenHeaders_->first = hiddenHeaders_->second;
    hiddenHeaders_.reset();
  }

private:
  /// Clang has the intrinsics of every processor, such as <arm_neon.h>, and g++ only its own. Until
  /// the query is answered, the last directory of the search path takes the place of Clang's.
  void hideClangsHeaders() {
    DirectoryLookup* clangs = nullptr;
    const DirectoryLookup* last = nullptr;
    for (DirectoryLookup& directory : preprocessor_.getHeaderSearchInfo().search_dir_range()) {
      if (directory.getName() == KILN_CLANG_RESOURCE_DIR "/include") clangs = &directory;
      last = &directory;
    }
    if (clangs && !unit_.host.isClang && !hiddenHeaders_)
      hiddenHeaders_.emplace(clangs, std::exchange(*clangs, *last));
  }

  [[nodiscard]] IdentifierInfo* identifier(const Twine& name) const {
    return preprocessor_.getIdentifierInfo(name.str());
  }
  [[nodiscard]] MacroInfo* definitionOf(const Twine& name) const {
    return preprocessor_.getMacroInfo(identifier(name));
  }

  /// False until the flags have been read.
  bool start(SourceLocation location) {
    answer_ = definitionOf(answerMacro);
    if (!answer_) return false;
    for (const auto& [name, state] : preprocessor_.macros())
      if (const MacroInfo* macro = preprocessor_.getMacroInfo(name);
          macro && name->getName().starts_with("__") && describesCompiler(*name, *macro))
        other_[identifier(name->getName())] = nullptr;
    for (const StringRef name : llvm::make_first_range(unit_.host.macros))
      if (MacroInfo* hosts = definitionOf(hostPrefix + name);
          hosts && (other_.contains(identifier(name)) || !definitionOf(name) || name == "_OPENMP"))
        other_[identifier(name)] = hosts;
    // The user's `#undef` of one that both compilers define must reach the system's headers.
    other_.remove_if([&](const auto& entry) {
      const MacroInfo* clangs = preprocessor_.getMacroInfo(entry.first);
      return clangs && entry.second && clangs->isIdenticalTo(*entry.second, preprocessor_, false);
    });
    for (const StringRef query : preprocessorQueries)
      queries_.insert(other_[identifier(query)] = definitionOf(hostPrefix + query));
    if (!unit_.host.isClang) {
      line_ = definitionOf(lineMacro);
      preprocessor_.appendDefMacroDirective(identifier("__LINE__"), line_, location);
    }
    return true;
  }

  /// Types, limits and widths stay Clang's: its own headers' macros expand to them.
  [[nodiscard]] bool describesCompiler(const IdentifierInfo& name, const MacroInfo& macro) const {
    const auto isInName = [&](StringRef part) { return name.getName().contains(part); };
    return macro.getDefinitionLoc().isValid() &&
           unit_.sources().isWrittenInBuiltinFile(macro.getDefinitionLoc()) &&
           macro.isObjectLike() && macro.getNumTokens() == 1 && macro.tokens()[0].isLiteral() &&
           llvm::none_of(std::array{"_WIDTH", "_MAX", "_MIN", "_EPSILON", "_FMT", "ATOMIC"},
                         isInName);
  }

  [[nodiscard]] Definitions noUserMacros() const {
    Definitions none;
    for (const auto& [name, state] : preprocessor_.macros())
      if (!name->getName().starts_with("_")) none[identifier(name->getName())] = nullptr;
    return none;
  }

  /// Puts `wanted` in force, and returns what was.
  Definitions exchange(Definitions wanted, SourceLocation location) {
    for (auto& [name, macro] : wanted) {
      MacroInfo* const replaced = preprocessor_.getMacroInfo(name);
      if (macro)
        preprocessor_.appendDefMacroDirective(name, macro, location);
      else if (replaced)
        preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                     UndefMacroDirective(location));
      macro = replaced;
    }
    return wanted;
  }

  /// Clang copies a lone literal as it expands the macro, so earlier expansions keep their values.
  void setValue(MacroInfo& macro, StringRef number) {
    preprocessor_.CreateString(number, const_cast<Token&>(macro.getReplacementToken(0)));
  }

  const std::string& ask(const std::string& query) {
    const auto [entry, isNew] = answers_.try_emplace(query, "0");
    if (!isNew) return entry->second;
    try {
      entry->second = StringRef(unit_.host.preprocess(query)).trim();
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch)
      // The host compiler will reject the unit for it, in its own words.
    }
    return entry->second;
  }

  const ParsedUnit& unit_;
  Preprocessor& preprocessor_;
  MacroInfo* answer_ = nullptr;
  MacroInfo* line_ = nullptr;
  llvm::SmallPtrSet<const MacroInfo*, 16> queries_;
  llvm::StringMap<std::string> answers_;
  bool isHostsInForce_ = false;
  Definitions other_;
  Definitions hiddenFromLibrary_;
  std::optional<std::pair<DirectoryLookup*, DirectoryLookup>> hiddenHeaders_;
};

} // namespace

Words hostMacroFlags(const HostCompiler& host) {
  Words flags{("-D" + answerMacro + "=0").str(), ("-D" + lineMacro + "=0").str()};
  for (const auto& [name, value] : host.macros)
    if (name.starts_with("__") || name == "_OPENMP" || name == "_OPENACC")
      flags.push_back(("-D" + hostPrefix + name + "=" + value).str());
  for (const std::string& query : host.queries)
    flags.push_back(("-D" + hostPrefix + query + "(...)=" + answerMacro).str());
  return flags;
}

void followHostMacros(const ParsedUnit& unit) {
  unit.compiler.getPreprocessor().addPPCallbacks(std::make_unique<MacroSwitch>(unit));
}

} // namespace kiln::translator
