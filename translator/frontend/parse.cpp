#include "frontend/parse.hpp"

#include "frontend/gcc_layout.hpp"
#include "frontend/host_macros.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Tooling/Tooling.h>

#include <exception>
#include <optional>
#include <utility>

namespace kiln::translator {
namespace {

using namespace clang;

using Callback = llvm::function_ref<void(ParsedUnit&)>;

/// g++ takes this flag for single functions too, from `#pragma GCC optimize` or the attribute of
/// that name. Clang ignores those, so it gets the flag for the whole unit.
void followOptimizeOption(StringRef option, const ParsedUnit& unit) {
  if (option.contains("wrapv") || option.contains("no-strict-overflow"))
    unit.compiler.getLangOpts().setSignedOverflowBehavior(LangOptions::SOB_Defined);
}

class PreprocessorRecorder : public PPCallbacks {
public:
  PreprocessorRecorder(ParsedUnit& unit, Callback afterEachHeader)
      : unit_(unit), afterEachHeader_(afterEachHeader) {}

  void InclusionDirective(SourceLocation hash, const Token& keyword, StringRef name, bool isAngled,
                          CharSourceRange nameRange, OptionalFileEntryRef file, StringRef,
                          StringRef, const Module*, bool, SrcMgr::CharacteristicKind) override {
    const tok::PPKeywordKind kind = keyword.getIdentifierInfo()->getPPKeywordID();
    isLastRecorded_ = file && kind != tok::pp___include_macros;
    if (!isLastRecorded_) return;
    SourceLocation end = nameRange.getEnd();
    if (end.isMacroID())
      end = Lexer::getLocForEndOfToken(
          unit_.sources().getExpansionRange(nameRange.getBegin()).getEnd(), 0, unit_.sources(),
          unit_.compiler.getLangOpts());
    unit_.inclusions.push_back({hash,
                                end,
                                name.str(),
                                isAngled,
                                kind == tok::pp_include_next,
                                nameRange.getBegin().isMacroID(),
                                *file,
                                {}});
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind,
                        FileID, SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile) {
      if (std::exchange(isLastRecorded_, false)) unit_.inclusions.back().entered = file;
      unit_.openFiles.push_back(currentLexer());
      return;
    }
    unit_.openFiles.pop_back();
    if (afterEachHeader_) afterEachHeader_(unit_);
  }

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange,
                    const MacroArgs*) override {
    if (name.getIdentifierInfo()->isStr("__COUNTER__"))
      unit_.counterUses.push_back(name.getLocation());
    unit_.usesIncludeLevel |= name.getIdentifierInfo()->isStr("__INCLUDE_LEVEL__");
  }

  void PragmaDirective(SourceLocation location, PragmaIntroducerKind introducer) override {
    if (introducer == PIK___pragma) return;
    // For `_Pragma`, the preprocessor has just entered a buffer that holds the text.
    const StringRef rest(currentLexer()->getBufferLocation(),
                         currentLexer()->getBuffer().end() - currentLexer()->getBufferLocation());
    std::size_t end = rest.find('\n');
    while (end != StringRef::npos && rest.take_front(end).rtrim('\r').ends_with("\\"))
      end = rest.find('\n', end + 1);
    const Pragma pragma{location, rest.take_front(end).trim().str()};
    if (introducer == PIK__Pragma) unit_.pragmas.emplace(unit_.tokens.size(), pragma);
    if (pragma.text.starts_with("GCC")) followOptimizeOption(pragma.text, unit_);
    if ((pragma.text.starts_with("omp") && unit_.host.macros.contains("_OPENMP")) ||
        (pragma.text.starts_with("acc") && unit_.host.macros.contains("_OPENACC")))
      unit_.openMpPragmas.push_back(pragma);
  }

private:
  [[nodiscard]] Lexer* currentLexer() const {
    return static_cast<Lexer*>(unit_.compiler.getPreprocessor().getCurrentLexer());
  }

  ParsedUnit& unit_;
  Callback afterEachHeader_;
  bool isLastRecorded_ = false;
};

/// Takes the place of the engine's printer while it lives.
class ErrorHolder : public DiagnosticConsumer {
public:
  explicit ErrorHolder(ParsedUnit& unit)
      : unit_(unit), engine_(unit.compiler.getDiagnostics()), printer_(engine_.getClient()),
        ownedPrinter_(engine_.takeClient()) {
    engine_.setClient(this, false);
  }
  ErrorHolder(const ErrorHolder&) = delete;
  ErrorHolder& operator=(const ErrorHolder&) = delete;
  ~ErrorHolder() override { engine_.setClient(printer_, ownedPrinter_.release() != nullptr); }

  void HandleDiagnostic(DiagnosticsEngine::Level level, const clang::Diagnostic& info) override {
    if (level >= DiagnosticsEngine::Error ||
        (level == DiagnosticsEngine::Note && !unit_.clangErrors.empty()))
      unit_.clangErrors.emplace_back(level, info);
  }

private:
  ParsedUnit& unit_;
  DiagnosticsEngine& engine_;
  DiagnosticConsumer* printer_;
  std::unique_ptr<DiagnosticConsumer> ownedPrinter_;
};

class Consumer : public ASTConsumer {
public:
  Consumer(CompilerInstance& compiler, const HostCompiler& host, Callback use, ParseHooks hooks)
      : unit_{compiler, host}, use_(use) {
    if (!compiler.getDiagnosticOpts().VerifyDiagnostics) holder_.emplace(unit_);
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(
        std::make_unique<PreprocessorRecorder>(unit_, hooks.afterEachHeader));
    followHostMacros(unit_);
    if (hooks.beforeParsing) hooks.beforeParsing(unit_);
    preprocessor.setTokenWatcher([this](const Token& token) {
      if (token.isAnnotation()) return;
      if (!unit_.clangErrors.empty() && !unit_.tokens.empty() && unit_.tokens.back().is(tok::semi))
        hideRejectedInitialisers();
      if (token.is(tok::identifier))
        isInOptimize_ = token.getIdentifierInfo()->getName().trim('_') == "optimize";
      if (isInOptimize_ && token.is(tok::string_literal))
        followOptimizeOption({token.getLiteralData(), token.getLength()}, unit_);
      unit_.tokens.push_back(token);
    });
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    unit_.declarations.insert(unit_.declarations.end(), group.begin(), group.end());
    return true;
  }

  void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override {
    unit_.declarations.push_back(variable);
  }

  void HandleTagDeclDefinition(TagDecl* tag) override {
    auto* record = dyn_cast<CXXRecordDecl>(tag);
    if (!record || record->isInvalidDecl()) return;
    if (!unit_.host.isClang) layOutAsGccDoes(*record);
    unit_.classes.push_back(record);
  }

  void HandleTranslationUnit(ASTContext& context) override {
    holder_.reset();
    for (const auto& [variable, initialiser] : hidden_) variable->setInit(initialiser);
    DiagnosticsEngine& engine = context.getDiagnostics();
    if (engine.hasFatalErrorOccurred() || (engine.hasErrorOccurred() && unit_.clangErrors.empty()))
      return unit_.printClangErrors();
    // Otherwise Clang would generate no code.
    if (!unit_.clangErrors.empty()) engine.Reset(true);
    use_(unit_);
  }

private:
  /// Clang gives up on whatever mentions a variable whose initialiser it has rejected. A kernel
  /// that captures a local needs only its type.
  void hideRejectedInitialisers() {
    const Scope* scope =
        unit_.compiler.hasSema() ? unit_.compiler.getSema().getCurScope() : nullptr;
    if (!scope || !scope->getFnParent()) return;
    for (Decl* declaration : scope->decls()) {
      auto* variable = dyn_cast<VarDecl>(declaration);
      if (!variable || !variable->isLocalVarDecl() || !variable->hasLocalStorage() ||
          variable->isTemplated() || variable->isConstexpr() || !variable->getInit() ||
          !variable->getInit()->containsErrors())
        continue;
      hidden_.emplace_back(variable, variable->getInit());
      variable->setInit(nullptr);
    }
  }

  ParsedUnit unit_;
  std::vector<std::pair<VarDecl*, Expr*>> hidden_;
  bool isInOptimize_ = false;
  std::optional<ErrorHolder> holder_;
  Callback use_;
};

class Action : public ASTFrontendAction {
public:
  Action(const HostCompiler& host, Callback use, ParseHooks hooks)
      : host_(host), use_(use), hooks_(hooks) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    compiler.getFrontendOpts().DisableFree = true; // The process is about to end.
    return std::make_unique<Consumer>(compiler, host_, use_, hooks_);
  }

private:
  const HostCompiler& host_;
  Callback use_;
  ParseHooks hooks_;
};

} // namespace

bool ParsedUnit::isSystemFile(FileID file) const {
  const OptionalFileEntryRef entry = sources().getFileEntryRefForID(file);
  if (!entry) return sources().isInSystemHeader(sources().getLocForStartOfFile(file));
  return SrcMgr::isSystem(
      compiler.getPreprocessor().getHeaderSearchInfo().getFileDirFlavor(*entry));
}

bool ParsedUnit::isPragmaOnce(FileEntryRef file) const {
  const HeaderFileInfo* info =
      compiler.getPreprocessor().getHeaderSearchInfo().getExistingFileInfo(file);
  return info && info->isPragmaOnce;
}

bool ParsedUnit::isInMainFile(SourceLocation location) const {
  return sources().isInMainFile(location) ||
         sources().getFileID(sources().getExpansionLoc(location)) == resumedMainFile;
}

bool ParsedUnit::isWithin(SourceLocation place, SourceRange range) const {
  return place.isValid() && range.isValid() &&
         sources().isPointWithin(sources().getExpansionLoc(place),
                                 sources().getExpansionLoc(range.getBegin()),
                                 sources().getExpansionRange(range.getEnd()).getEnd());
}

std::optional<std::size_t> ParsedUnit::findToken(SourceLocation location) const {
  if (tokenIndices.empty())
    for (const auto& [index, token] : llvm::enumerate(tokens))
      tokenIndices[token.getLocation()] = index;
  if (location.isValid())
    for (const SourceLocation start : {location, sources().getExpansionLoc(location)})
      if (const auto found = tokenIndices.find(start); found != tokenIndices.end())
        return found->second;
  return std::nullopt;
}

std::set<StringRef> ParsedUnit::macrosIn(StringRef text) const {
  const IdentifierTable& identifiers = compiler.getPreprocessor().getIdentifierTable();
  const auto isInWord = [](char each) {
    return isAsciiIdentifierContinue(each, true) || !isASCII(each);
  };
  std::set<StringRef> names;
  while (!(text = text.drop_until(isInWord)).empty()) {
    const StringRef word = text.take_while(isInWord);
    text = text.drop_front(word.size());
    if (const auto found = identifiers.find(word); found != identifiers.end() &&
                                                   found->second->hadMacroDefinition() &&
                                                   !word.starts_with("__") && word != "_Pragma")
      names.insert(found->first());
  }
  return names;
}

Words ParsedUnit::userHeaders() const {
  Words headers;
  for (const Inclusion& inclusion : inclusions)
    if (inclusion.entered.isValid() && !isSystemFile(inclusion.entered))
      headers.push_back(inclusion.file.getName().str());
  return headers;
}

void ParsedUnit::printClangErrors() const {
  constexpr int mostPrinted = 10;
  int printed = 0;
  for (const StoredDiagnostic& error : clangErrors) {
    printed += error.getLevel() != DiagnosticsEngine::Note ? 1 : 0;
    if (printed <= mostPrinted || error.getLevel() == DiagnosticsEngine::Fatal)
      compiler.getDiagnostics().Report(error);
  }
}

bool parse(const std::string& file, const Words& flags, const HostCompiler& host,
           const SourceEncoding& encoding, Callback use, ParseHooks hooks) {
  Words command{"clang++", "-fsyntax-only"};
  append(command, flags);
  append(command, {"-x", "c++", file});

  // Clang's own frames are not written to be unwound.
  std::exception_ptr failure;
  const auto guardedUse = [&](ParsedUnit& unit) {
    try {
      use(unit);
    } catch (...) {
      failure = std::current_exception();
    }
  };
  const auto files =
      llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), encoding.fileSystem());
  const bool succeeded =
      tooling::ToolInvocation(command, std::make_unique<Action>(host, guardedUse, hooks),
                              files.get())
          .run();
  if (failure) std::rethrow_exception(failure);
  return succeeded;
}

} // namespace kiln::translator
