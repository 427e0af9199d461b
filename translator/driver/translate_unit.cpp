#include "driver/translate_unit.hpp"

#include "command/process.hpp"
#include "driver/device_library.hpp"
#include "driver/report.hpp"
#include "emit/descriptor_writer.hpp"
#include "emit/opencl_writer.hpp"
#include "frontend/clang_flags.hpp"
#include "frontend/compile_kernels.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/plan_binding.hpp"
#include "frontend/write_copies.hpp"
#include "model/refusal.hpp"
#include "passes/pipeline.hpp"

namespace kiln::translator {
namespace {

/// Through `-Xclang`, so that the driver does not look for a precompiled header beside the file.
void forceInclude(Words& flags, const std::string& file) {
  append(flags, {"-Xclang", "-include", "-Xclang", file});
}

void printSources(const TranslatedKernel& translated, const TranslateOptions& options) {
  for (const auto& [variant, source] : llvm::zip(translated.lowered.variants, translated.sources))
    if (variant && (options.printEveryVariant || variant->mode == Mode::Plain))
      *options.sources << source << '\n';
}

LinkedCode addSimdCode(std::vector<TranslatedKernel>& translated, const DeviceUnit& unit,
                       const TranslateOptions& options) {
  SimdUnit simd(unit.module.get(), simdPolicyOf(options.command), options.trace);
  std::vector<SimdKernel*> kernels;
  for (TranslatedKernel& each : translated) {
    each.simd = simd.add(each.lowered, entryName(each.kernel));
    kernels.push_back(&each.simd);
  }
  return simd.link(kernels);
}

/// Returns the text of the unit's descriptors.
std::string translateKernels(DeviceUnit& unit, const TranslateOptions& options,
                             std::vector<Diagnostic>& diagnostics) {
  std::vector<TranslatedKernel> translated;
  Pipeline pipeline(unit, options.trace);
  for (const Kernel& kernel : unit.kernels) {
    try {
      TranslatedKernel result{kernel, kernel.entry ? pipeline.lower(kernel) : LoweredKernel(), {}};
      for (const auto& [variant, source] : llvm::zip(result.lowered.variants, result.sources))
        if (variant) source = writeOpenCl(kernel, *variant);
      if (const std::optional<LoweredVariant>& plain = result.lowered.variants[0])
        result.itemCode =
            writeItemCode(analyseForMerging(*plain, result.lowered.usesGroups), *plain);
      translated.push_back(std::move(result));
    } catch (const Refusal& refusal) {
      for (const Fault& fault : refusal.faults())
        diagnostics.push_back(locate(fault, kernel, unit));
    }
  }
  if (options.sources && diagnostics.empty())
    for (const TranslatedKernel& kernel : translated) printSources(kernel, options);
  const LinkedCode code =
      diagnostics.empty() ? addSimdCode(translated, unit, options) : LinkedCode();
  return writeDescriptors(translated, unit, code);
}

} // namespace

bool translateUnit(const TranslateOptions& options) {
  const HostCompiler host = HostCompiler::probe(options.command);
  const Words flags = clangFlags(options.command, host);
  const std::string descriptors = options.directory + "/descriptors.hpp";
  const std::string library = options.directory + "/device_library.hpp";

  Words originalFlags = flags;
  originalFlags.emplace_back("-DKILN_TRANSLATED");
  for (const std::string& file : options.command.valuesOf(Role::ForcedInclude))
    forceInclude(originalFlags, file);
  append(originalFlags, verificationFlags(options.command));
  Words rewrittenFlags = flags;
  forceInclude(rewrittenFlags, library);

  // The original stays parsed throughout, so that errors can show the user's own text.
  return parse(options.file, originalFlags, host, [&](ParsedUnit& original) {
    TokenEdits edits(original);
    std::vector<Diagnostic> diagnostics = planBinding(original, edits);
    const std::string rewritten =
        writeCopies(original, toTextEdits(original, edits), options.directory, descriptors);
    writeFile(descriptors, "");
    writeFile(library, deviceLibrarySource());

    std::optional<DeviceUnit> unit(std::in_place);
    const auto compile = [&](ParsedUnit& parsed) {
      unit.emplace(compileKernels(parsed, diagnostics));
    };
    if (hasKernels(original) && !parse(rewritten, rewrittenFlags, host, compile))
      throw std::runtime_error(
          "the errors above come from giving this unit's kernels explicit captures and names");
    writeFile(descriptors, translateKernels(*unit, options, diagnostics));
    report(diagnostics, original);
  });
}

} // namespace kiln::translator
