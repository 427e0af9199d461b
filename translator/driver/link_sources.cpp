#include "driver/link_sources.hpp"

#include "command/files.hpp"
#include "command/unsupported_flags.hpp"
#include "driver/source_flags.hpp"
#include "frontend/clang_flags.hpp"
#include "frontend/compile_kernels.hpp"
#include "passes/inline/mark_objections.hpp"

#include <llvm/Linker/Linker.h>

namespace kiln::translator {
namespace {

void joinUnits(DeviceUnit& unit, DeviceUnit other) {
  markObjections(other);
  for (const llvm::GlobalObject& each : other.module->global_objects()) {
    const std::string symbol = each.getName().str();
    const bool isDefined =
        each.isDeclaration() ? other.hostGlobals.contains(symbol) : each.hasExternalLinkage();
    if (isDefined && !other.missing.contains(symbol) && unit.missing.erase(symbol) != 0)
      unit.hostGlobals.erase(symbol);
  }
  for (auto& [symbol, global] : other.hostGlobals)
    unit.hostGlobals.try_emplace(symbol, std::move(global));
  for (const auto& [symbol, word] : other.missing) {
    const llvm::GlobalValue* known = unit.module->getNamedValue(symbol);
    if (!known || known->hasLocalLinkage()) unit.missing.emplace(symbol, word);
  }
  unit.shapes.splice(unit.shapes.end(), other.shapes);
  for (const llvm::StringRef file : other.userFiles.keys()) unit.userFiles.insert(file);
  // It is an option of the whole OpenCL program.
  unit.fastMath &= other.fastMath;

  // They say how to make an object file, and may differ between sources.
  if (llvm::NamedMDNode* flags = other.module->getModuleFlagsMetadata()) flags->eraseFromParent();
  if (llvm::Linker::linkModules(*unit.module, std::move(other.module)))
    throw std::runtime_error(
        "the code of another source could not be joined to this unit's kernels");
}

/// Gives the files that were read, or none if the source has no missing definition.
Words linkSource(DeviceUnit& unit, const OtherSource& source,
                 std::vector<Diagnostic>& diagnostics) {
  const HostCompiler host = HostCompiler::probe(source.command);
  Words flags = clangFlags(source.command, host);
  addSourceFlags(flags, source.command);
  Words files;
  parse(source.file, flags, host, SourceEncoding(source.command), [&](const ParsedUnit& parsed) {
    DeviceUnit other = compileDefinitions(parsed, unit, diagnostics);
    if (!other.module) return;
    checkFlags(source.command);
    joinUnits(unit, std::move(other));
    files = parsed.userHeaders();
    files.push_back(source.file);
  });
  return files;
}

} // namespace

Words linkDefinitions(DeviceUnit& unit, const std::vector<OtherSource>& sources, Search search,
                      std::vector<Diagnostic>& diagnostics) {
  Words files;
  // For each source, the symbols that it has been searched for. A definition may need more.
  std::vector<llvm::StringSet<>> searched(sources.size());
  for (std::size_t known = SIZE_MAX; std::exchange(known, files.size()) != files.size();) {
    for (const auto& [source, symbols] : llvm::zip(sources, searched)) {
      const std::string text = readFile(source.file);
      bool mayDefine = false;
      for (const auto& [symbol, word] : unit.missing)
        mayDefine |= symbols.insert(symbol).second &&
                     (search == Search::Everywhere || llvm::StringRef(text).contains(word));
      if (mayDefine) append(files, linkSource(unit, source, diagnostics));
    }
  }
  return files;
}

} // namespace kiln::translator
