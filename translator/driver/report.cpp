#include "driver/report.hpp"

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

} // namespace

void report(const std::vector<Diagnostic>& diagnostics, const ParsedUnit& original) {
  DiagnosticsEngine& engine = original.compiler.getDiagnostics();
  engine.setErrorLimit(0); // Each is a separate fault, not a consequence of the one before.
  const unsigned error = engine.getCustomDiagID(DiagnosticsEngine::Error, "%0");
  const unsigned note = engine.getCustomDiagID(DiagnosticsEngine::Note, "%0");
  const auto print = [&](unsigned level, const Location& location, const std::string& text) {
    const SourceLocation place = find(location, original.sources());
    const std::string prefix = location.file + ":" + std::to_string(location.line) + ":" +
                               std::to_string(location.column) + ": ";
    engine.Report(place, level) << (place.isValid() || location.file.empty() ? text
                                                                             : prefix + text);
  };

  // Several kernels may hold one line, as do a template's instances and those behind `reduce`.
  std::set<std::tuple<std::string, unsigned, Problem, std::string>> printed;
  const bool hasCause = !std::ranges::all_of(diagnostics, &Diagnostic::isConsequence);
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.isConsequence && hasCause) continue;
    const Location& place = diagnostic.location;
    const bool subjectIsASize = diagnostic.problem == Problem::PrivateMemory;
    if (!printed
             .emplace(place.file, place.line, diagnostic.problem,
                      subjectIsASize ? "" : diagnostic.subject)
             .second)
      continue;
    print(error, place, headline(diagnostic));
    for (const Note& step : diagnostic.notes) print(note, step.location, step.text);
    print(note, {}, std::string(adviceFor(diagnostic)));
  }
}

} // namespace kiln::translator
