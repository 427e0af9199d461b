#include "rewrite/checkpoints.hpp"

#include "command/rewritten_unit.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/Preprocessor.h>

#include <unistd.h>

namespace kiln::translator {
namespace {

using namespace clang;

constexpr int resumeFailed = 1;

/// Ends `original` where it stands, and has the preprocessor go on at `offset` of its copy.
void continueInCopy(ParsedUnit& unit, Lexer& original, StringRef path, unsigned offset) {
  Preprocessor& preprocessor = unit.compiler.getPreprocessor();
  SourceManager& sources = unit.sources();
  const auto currentLexer = [&] { return static_cast<Lexer*>(preprocessor.getCurrentLexer()); };
  const OptionalFileEntryRef entry = unit.compiler.getFileManager().getOptionalFileRef(path);
  if (!entry) _exit(resumeFailed);
  const SourceLocation includer = currentLexer()->getSourceLocation();
  const FileID copy = sources.createFileID(*entry, includer, SrcMgr::C_User);
  if (copy.isInvalid() || preprocessor.EnterSourceFile(copy, nullptr, includer))
    _exit(resumeFailed);
  if (original.getFileID() == sources.getMainFileID()) unit.resumedMainFile = copy;

  Lexer& lexer = *currentLexer();
  lexer.seek(offset, true);
  const PresumedLoc place = sources.getPresumedLoc(original.getSourceLocation());
  // Like #line, the note numbers the line after its own.
  sources.AddLineNote(lexer.getSourceLocation(), place.getLine() + 1,
                      static_cast<int>(sources.getLineTableFilenameID(place.getFilename())), false,
                      false, SrcMgr::C_User);
  lexer.setConditionalLevels(llvm::SmallVector<PPConditionalInfo>(original.conditional_begin(),
                                                                  original.conditional_end()));
  if (unit.isPragmaOnce(*original.getFileEntry())) {
    preprocessor.getHeaderSearchInfo().MarkFileIncludeOnce(*entry);
    preprocessor.markIncluded(*entry);
  }
}

void continueInCopies(ParsedUnit& unit, const Words& pathsAndOffsets) {
  const std::vector<Lexer*> originals = unit.openFiles;
  for (const auto& [level, original] : llvm::enumerate(originals))
    continueInCopy(unit, *original, pathsAndOffsets.at(2 * level),
                   std::stoul(pathsAndOffsets.at(2 * level + 1)));
  for (Lexer* original : originals) {
    original->setConditionalLevels({});
    original->seek(original->getBuffer().size(), true);
  }
}

} // namespace

Checkpoints::~Checkpoints() {
  if (isResumed_) _exit(resumeFailed);
}

void Checkpoints::succeed() {
  llvm::outs().flush();
  _exit(0);
}

bool Checkpoints::isWorthTaking(const ParsedUnit& unit) const {
  const auto isUsers = [&](const Lexer* lexer) {
    return lexer->getFileEntry() && !unit.isSystemFile(lexer->getFileID()) &&
           !lexer->getFileEntry()->getName().contains("include/kiln/");
  };
  if (!llvm::all_of(unit.openFiles, isUsers)) return false;
  if (checkpoints_.empty())
    return llvm::any_of(unit.inclusions, [](const Inclusion& inclusion) {
      return inclusion.file.getName().ends_with(kilnHeader);
    });
  // One inside a header is of no use unless that header is rewritten.
  const Checkpoint& last = checkpoints_.back();
  return unit.tokens.size() > last.tokens + last.tokens / 8 ||
         unit.openFiles.size() < last.openFiles.size();
}

void Checkpoints::offer(ParsedUnit& unit) {
  if (isResumed_ || !isWorthTaking(unit)) return;
  std::vector<Position> positions;
  positions.reserve(unit.openFiles.size());
  for (Lexer* lexer : unit.openFiles)
    positions.push_back({lexer->getFileID(), lexer->getCurrentBufferOffset()});
  const Words& message =
      checkpoints_.emplace_back(unit.tokens.size(), unit.inclusions.size(), std::move(positions))
          .process.message();
  isResumed_ = !message.empty();
  if (isResumed_) continueInCopies(unit, message);
}

bool Checkpoints::precedesRewriting(const Checkpoint& checkpoint, const ParsedUnit& unit,
                                    const TokenEdits& edits, const Copies& copies) {
  if (!edits.all().empty() && edits.all().begin()->first < checkpoint.tokens) return false;
  // The copies among the files entered so far must be just those still open.
  const auto entered = llvm::ArrayRef(unit.inclusions).take_front(checkpoint.inclusions);
  const std::size_t copiedHeaders = llvm::count_if(
      entered, [&](const Inclusion& inclusion) { return copies.contains(inclusion.entered); });
  return copiedHeaders + 1 == checkpoint.openFiles.size() &&
         llvm::all_of(checkpoint.openFiles,
                      [&](const Position& open) { return copies.contains(open.file); });
}

bool Checkpoints::resume(const ParsedUnit& unit, const TokenEdits& edits, const Copies& copies) {
  if (unit.usesIncludeLevel) return false; // The copies are entered on top of the originals.
  while (!checkpoints_.empty() && !precedesRewriting(checkpoints_.back(), unit, edits, copies))
    checkpoints_.pop_back();
  if (checkpoints_.empty()) return false;
  while (checkpoints_.size() > 1) checkpoints_.pop_front();
  Words message;
  for (const Position& open : checkpoints_.back().openFiles) {
    const Copy& copy = copies.at(open.file);
    append(message, {copy.path, std::to_string(copy.offsetOf(open.offset))});
  }
  return checkpoints_.back().process.resume(message);
}

} // namespace kiln::translator
