#include "frontend/parse.hpp"

#include "frontend/gcc_layout.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>

#include <exception>
#include <optional>

namespace kiln::translator {
namespace {

using namespace clang;

class PreprocessorRecorder : public PPCallbacks {
public:
  explicit PreprocessorRecorder(ParsedUnit& unit) : unit_(unit) {}

  void InclusionDirective(SourceLocation hash, const Token& keyword, StringRef name, bool isAngled,
                          CharSourceRange nameRange, OptionalFileEntryRef file, StringRef,
                          StringRef, const Module*, bool, SrcMgr::CharacteristicKind) override {
    if (!file) return;
    SourceLocation end = nameRange.getEnd();
    if (end.isMacroID())
      end = Lexer::getLocForEndOfToken(
          unit_.sources().getExpansionRange(nameRange.getBegin()).getEnd(), 0, unit_.sources(),
          unit_.compiler.getLangOpts());
    const bool isNext = keyword.getIdentifierInfo()->getPPKeywordID() == tok::pp_include_next;
    unit_.inclusions.push_back({hash, end, name.str(), isAngled, isNext, *file, {}});
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind,
                        FileID, SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && !unit_.inclusions.empty())
      unit_.inclusions.back().entered = file;
  }

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange,
                    const MacroArgs*) override {
    if (name.getIdentifierInfo()->isStr("__COUNTER__"))
      unit_.counterUses.push_back(name.getLocation());
  }

  void PragmaDirective(SourceLocation location, PragmaIntroducerKind introducer) override {
    if (introducer != PIK__Pragma) return;
    // The preprocessor has just entered a buffer that holds the pragma's text.
    const auto* lexer = static_cast<Lexer*>(unit_.compiler.getPreprocessor().getCurrentLexer());
    unit_.pragmas.emplace(
        unit_.tokens.size(),
        Pragma{location, StringRef(lexer->getBufferLocation()).split('\n').first.trim().str()});
  }

private:
  ParsedUnit& unit_;
};

class Consumer : public ASTConsumer {
public:
  Consumer(CompilerInstance& compiler, const HostCompiler& host,
           llvm::function_ref<void(ParsedUnit&)> use)
      : unit_{compiler, host, {}, {}, {}, {}, {}, {}}, use_(use) {
    Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<PreprocessorRecorder>(unit_));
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
  llvm::function_ref<void(ParsedUnit&)> use_;
};

class Action : public ASTFrontendAction {
public:
  Action(const HostCompiler& host, llvm::function_ref<void(ParsedUnit&)> use)
      : host_(host), use_(use) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    return std::make_unique<Consumer>(compiler, host_, use_);
  }

private:
  const HostCompiler& host_;
  llvm::function_ref<void(ParsedUnit&)> use_;
};

} // namespace

bool parse(const std::string& file, const Words& flags, const HostCompiler& host,
           llvm::function_ref<void(ParsedUnit&)> use) {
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
      tooling::ToolInvocation(command, std::make_unique<Action>(host, guardedUse), files.get())
          .run();
  if (failure) std::rethrow_exception(failure);
  return succeeded;
}

} // namespace kiln::translator
