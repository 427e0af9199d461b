#include "driver/report.hpp"

#include "command/rewritten_unit.hpp"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <set>

namespace kiln::translator {
namespace {

using namespace clang;

/// Invalid for a file that exists only in a `#line`.
SourceLocation find(const Location& location, const SourceManager& sources) {
  const OptionalFileEntryRef file = sources.getFileManager().getOptionalFileRef(location.file);
  if (!file || location.line == 0) return {};
  const FileID id = sources.translateFile(*file);
  if (id.isInvalid()) return {};
  const SourceLocation place = sources.translateLineCol(id, location.line, location.column);
  return sources.getPresumedLineNumber(place) == location.line ? place : SourceLocation();
}

std::string prefixOf(const Location& location) {
  llvm::StringRef file = location.file;
  file.consume_front(relativePathPrefix());
  return file.str() + ":" + std::to_string(location.line) + ":" + std::to_string(location.column) +
         ": ";
}

} // namespace

void report(const std::vector<Diagnostic>& diagnostics, const ParsedUnit& original) {
  DiagnosticsEngine& engine = original.compiler.getDiagnostics();
  engine.setErrorLimit(0); // Each is a separate fault, not a consequence of the one before.
  const unsigned error = engine.getCustomDiagID(DiagnosticsEngine::Error, "%0");
  const unsigned note = engine.getCustomDiagID(DiagnosticsEngine::Note, "%0");
  const auto print = [&](unsigned level, const Location& location, const std::string& text) {
    const SourceLocation place = find(location, original.sources());
    engine.Report(place, level) << (place.isValid() || location.file.empty()
                                        ? text
                                        : prefixOf(location) + text);
  };

  // Several kernels may hold one line, as do a template's instances and those behind `reduce`.
  std::set<std::tuple<std::string, unsigned, Problem, std::string>> printed;
  const bool hasCause = !std::ranges::all_of(diagnostics, &Diagnostic::isConsequence);
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.isConsequence && hasCause) continue;
    const Location& place = diagnostic.location;
    const bool subjectIsASize = diagnostic.problem == Problem::PrivateMemory;
    // Each of those kernels may get a pointer's index in its own way.
    const std::string subject = diagnostic.subject.substr(0, diagnostic.subject.find(", whose"));
    if (!printed.emplace(place.file, place.line, diagnostic.problem, subjectIsASize ? "" : subject)
             .second)
      continue;
    print(error, place, headline(diagnostic));
    for (const Note& step : diagnostic.notes) print(note, step.location, step.text);
    print(note, {}, std::string(adviceFor(diagnostic)));
  }
}

std::string formatWarnings(const std::vector<Diagnostic>& warnings) {
  std::set<std::string> seen;
  std::string text;
  for (const Diagnostic& warning : warnings) {
    const std::string first = prefixOf(warning.location) + "warning: " + headline(warning) + "\n";
    if (!seen.insert(first).second) continue;
    text += first;
    for (const Note& step : warning.notes)
      text += prefixOf(step.location) + "note: " + step.text + "\n";
    text += "note: " + std::string(adviceFor(warning)) + "\n";
  }
  return text;
}

} // namespace kiln::translator
