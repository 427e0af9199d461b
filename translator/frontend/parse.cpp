#include "frontend/parse.hpp"

#include "frontend/gcc_layout.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>

#include <exception>
#include <optional>
#include <utility>

namespace kiln::translator {
namespace {

using namespace clang;

using Callback = llvm::function_ref<void(ParsedUnit&)>;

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
    if (introducer != PIK__Pragma) return;
    // The preprocessor has just entered a buffer that holds the pragma's text.
    unit_.pragmas.emplace(
        unit_.tokens.size(),
        Pragma{location,
               StringRef(currentLexer()->getBufferLocation()).split('\n').first.trim().str()});
  }

private:
  [[nodiscard]] Lexer* currentLexer() const {
    return static_cast<Lexer*>(unit_.compiler.getPreprocessor().getCurrentLexer());
  }

  ParsedUnit& unit_;
  Callback afterEachHeader_;
  bool isLastRecorded_ = false;
};

class Consumer : public ASTConsumer {
public:
  Consumer(CompilerInstance& compiler, const HostCompiler& host, Callback use,
           Callback afterEachHeader)
      : unit_{compiler, host, {}, {}, {}, {}, {}, {}, {}, {}, {}}, use_(use) {
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<PreprocessorRecorder>(unit_, afterEachHeader));
    preprocessor.setTokenWatcher([this](const Token& token) {
      if (!token.isAnnotation()) unit_.tokens.push_back(token);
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
    if (!context.getDiagnostics().hasErrorOccurred()) use_(unit_);
  }

private:
  ParsedUnit unit_;
  Callback use_;
};

class Action : public ASTFrontendAction {
public:
  Action(const HostCompiler& host, Callback use, Callback afterEachHeader)
      : host_(host), use_(use), afterEachHeader_(afterEachHeader) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    compiler.getFrontendOpts().DisableFree = true; // The process is about to end.
    return std::make_unique<Consumer>(compiler, host_, use_, afterEachHeader_);
  }

private:
  const HostCompiler& host_;
  Callback use_;
  Callback afterEachHeader_;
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

bool parse(const std::string& file, const Words& flags, const HostCompiler& host, Callback use,
           Callback afterEachHeader) {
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
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions());
  const bool succeeded =
      tooling::ToolInvocation(command, std::make_unique<Action>(host, guardedUse, afterEachHeader),
                              files.get())
          .run();
  if (failure) std::rethrow_exception(failure);
  return succeeded;
}

} // namespace kiln::translator
