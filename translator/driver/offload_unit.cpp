#include "driver/offload_unit.hpp"

#include "command/files.hpp"
#include "command/rewritten_unit.hpp"
#include "driver/source_flags.hpp"
#include "frontend/clang_flags.hpp"
#include "offload/offloader.hpp"

namespace kiln::translator {
namespace {

void translateWhatCanBe(offload::Offloader& offloader, TranslateOptions options) {
  const auto isEdited = [&](const Location& function) { return offloader.isEdited(function); };
  const auto owns = [&](const Diagnostic& warning) { return offloader.owns(warning); };
  while (offloader.hasEdits()) {
    writeFile(failureRemarksPath(options.directory),
              offloader.remarks("the unit's kernels failed to build; please report this"));
    TentativeEdits edits{offloader.editedFiles(), offload::frontHeader, isEdited, owns};
    options.tentative = &edits;
    if (translateUnit(options)) return;
    offloader.withdraw(edits.failures);
  }
}

} // namespace

bool offloadUnit(const TranslateOptions& given) {
  const TranslateOptions options = withStandard(given);
  const HostCompiler host = HostCompiler::probe(options.command);
  Words flags = clangFlags(options.command, host);
  addSourceFlags(flags, options.command);

  offload::Directives directives;
  bool isOffloaded = false;
  const auto record = [&](const ParsedUnit& unit) { offload::recordDirectives(unit, directives); };
  const auto use = [&](const ParsedUnit& unit) {
    offload::Offloader offloader(unit, directives);
    try {
      translateWhatCanBe(offloader, options);
    } catch (const std::runtime_error& error) {
      offloader.withdrawAll(error.what());
    }
    writeFile(remarksPath(options.directory), offloader.remarks());
    isOffloaded = offloader.hasEdits();
  };
  parse(options.file, flags, host, SourceEncoding(options.command), use, {.beforeParsing = record});
  return isOffloaded;
}

} // namespace kiln::translator
