#include "offload/offloader.hpp"

#include "command/remarks.hpp"
#include "frontend/find_kernels.hpp"
#include "rewrite/text_edits.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

namespace kiln::translator::offload {
namespace {

using namespace clang;

/// The last note of a kernel's diagnostic is at the kernel.
const Location& kernelOf(const Diagnostic& diagnostic) {
  return diagnostic.notes.empty() ? diagnostic.location : diagnostic.notes.back().location;
}

std::string explain(const Diagnostic& failure, const Candidate& candidate) {
  if (failure.problem == Problem::Unreadable)
    return (candidate.isCall ? "Kiln's algorithm does not take its arguments: "
                             : "it does not compile as a kernel: ") +
           failure.subject;
  const bool isElsewhere = !candidate.lines.front().contain(failure.location) ||
                           failure.location.line != candidate.lines.front().first.line;
  const std::string place = llvm::sys::path::filename(failure.location.file).str() + ":" +
                            std::to_string(failure.location.line) + ": ";
  return (isElsewhere ? place : "") + headline(failure) + "; " + std::string(adviceFor(failure));
}

/// A macro of the user's could break the headers at the end.
bool isUsersMacro(StringRef name, const MacroInfo& macro, const ParsedUnit& unit) {
  const SourceLocation place = macro.getDefinitionLoc();
  return !name.starts_with("_") && !name.starts_with("KILN_") && name != "NDEBUG" &&
         place.isValid() && !unit.sources().isWrittenInBuiltinFile(place) &&
         (unit.sources().isWrittenInCommandLineFile(place) ||
          (isUserCode(place, unit) && !macro.isUsedForHeaderGuard()));
}

} // namespace

Offloader::Offloader(const ParsedUnit& unit, const Directives& directives)
    : unit_(unit), candidates_(findCandidates(Source(unit, directives))) {}

bool Offloader::hasEdits() const {
  return !llvm::all_of(candidates_, std::mem_fn(&Candidate::stays));
}

EditedFiles Offloader::editedFiles() const {
  const SourceManager& sources = unit_.sources();
  TokenEdits tokenEdits(unit_);
  FileEdits edits;
  for (const Candidate& each : candidates_) {
    if (each.stays()) continue;
    if (each.isCall) {
      tokenEdits.replace(each.tokens, each.text);
      continue;
    }
    const SourceLocation start = sources.getExpansionLoc(each.pragma);
    if (sources.getExpansionLoc(unit_.tokens[each.tokens.begin - 1].getLocation()) == start)
      tokenEdits[each.tokens.begin - 1].after += " " + each.text;
    else
      edits[sources.getFileID(start)].push_back(insertionAt(start, each.text, unit_));
    tokenEdits[each.tokens.end - 1].after += " } ";
  }
  for (auto& [file, more] : toTextEdits(unit_, tokenEdits)) llvm::append_range(edits[file], more);
  const unsigned end = sources.getBufferData(sources.getMainFileID()).size();
  edits[sources.getMainFileID()].push_back({end, end, ending()});

  EditedFiles files;
  for (auto& [file, own] : edits)
    files[sources.getFileEntryRefForID(file)->getUniqueID()] =
        applyEdits(sources.getBufferData(file), std::move(own));
  return files;
}

std::string Offloader::ending() const {
  std::set<StringRef> macros;
  const Preprocessor& preprocessor = unit_.compiler.getPreprocessor();
  for (const IdentifierInfo* name : llvm::make_first_range(preprocessor.macros()))
    if (const MacroInfo* macro = preprocessor.getMacroInfo(name);
        macro && isUsersMacro(name->getName(), *macro, unit_))
      macros.insert(name->getName());
  std::string text = "\n\n";
  for (const StringRef name : macros) text += ("#undef " + name + "\n").str();
  text += "#pragma pack()\n#include <kiln/detail/offload.hpp>\n";
  std::string definitions;
  for (const Candidate& each : candidates_)
    if (!each.stays()) definitions += each.definition;
  return definitions.empty() ? text : text + "#include <kiln/execution.hpp>\n" + definitions;
}

bool Offloader::isEdited(const Location& function) const {
  return llvm::any_of(candidates_, [&](const Candidate& each) {
    return !each.stays() && Lines{each.function, each.function.line}.contain(function);
  });
}

std::vector<Offloader::Blame> Offloader::blameFor(const Diagnostic& diagnostic) const {
  const Location& kernel = kernelOf(diagnostic);
  std::vector<Location> places{diagnostic.location};
  for (const Note& note : diagnostic.notes) places.push_back(note.location);
  std::vector<Blame> found;
  for (const auto& [index, each] : llvm::enumerate(candidates_)) {
    if (each.stays()) continue;
    for (const Mark& mark : each.marks)
      if (!each.isCall && kernel.column == mark.anchor &&
          Lines{mark.location, mark.location.line}.contain(kernel))
        return {{index, &mark}};
    const auto isInside = [&](const Location& place) {
      return llvm::any_of(each.lines, [&](const Lines& lines) { return lines.contain(place); });
    };
    if (llvm::any_of(places, isInside)) found.push_back({index, nullptr});
  }
  return found;
}

bool Offloader::owns(const Diagnostic& diagnostic) const { return !blameFor(diagnostic).empty(); }

void Offloader::withdraw(ArrayRef<Diagnostic> failures) {
  std::vector<const Diagnostic*> ordered;
  for (const bool isConsequence : {true, false})
    for (const Diagnostic& failure : llvm::reverse(failures))
      if (failure.isConsequence == isConsequence) ordered.push_back(&failure);
  // Each reason replaces the one before, so the first cause is the one that is told.
  std::vector<std::pair<Blame, const Diagnostic*>> blames;
  for (const Diagnostic* failure : ordered)
    for (const Blame& blame : blameFor(*failure)) blames.emplace_back(blame, failure);
  for (const auto& [blame, failure] : blames)
    candidates_[blame.candidate].keep(explain(*failure, candidates_[blame.candidate]), blame.mark);
  if (!blames.empty()) return;

  const std::string cause = failures.empty() ? "" : ": " + headline(failures.front());
  const auto isLiveCall = [](const Candidate& each) { return each.isCall && !each.stays(); };
  if (llvm::none_of(candidates_, isLiveCall))
    return withdrawAll("the unit could not be translated" + cause);
  for (Candidate& each : candidates_)
    if (isLiveCall(each)) each.keep("one of the unit's algorithms could not be translated" + cause);
}

void Offloader::withdrawAll(const std::string& whyNot) {
  for (Candidate& each : candidates_)
    if (!each.stays()) each.keep(whyNot);
}

std::string Offloader::remarks(const std::string& whyNot) const {
  std::vector<const Mark*> marks;
  for (const Candidate& each : candidates_)
    for (const Mark& mark : each.marks) marks.push_back(&mark);
  std::ranges::stable_sort(marks, {}, [](const Mark* mark) {
    return std::tie(mark->location.file, mark->location.line, mark->location.column);
  });
  std::string text;
  for (const Mark* mark : marks)
    text += remarkAt(mark->location.file, mark->location.line, mark->location.column,
                     mark->whyNot.empty() ? whyNot : mark->whyNot);
  return text;
}

} // namespace kiln::translator::offload
