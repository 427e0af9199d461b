#include "driver/translate_unit.hpp"

#include "command/files.hpp"
#include "command/path_map.hpp"
#include "command/process.hpp"
#include "command/rewritten_unit.hpp"
#include "command/unsupported_flags.hpp"
#include "driver/device_library.hpp"
#include "driver/link_sources.hpp"
#include "driver/report.hpp"
#include "driver/source_flags.hpp"
#include "emit/descriptor_writer.hpp"
#include "emit/opencl_writer.hpp"
#include "frontend/clang_flags.hpp"
#include "frontend/compile_kernels.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/function_names.hpp"
#include "frontend/unreadable_code.hpp"
#include "ir/text.hpp"
#include "kernel_ir/coverage.hpp"
#include "kernel_ir/raw_arrays.hpp"
#include "kernel_ir/shared_writes.hpp"
#include "model/refusal.hpp"
#include "passes/inline/mark_objections.hpp"
#include "passes/pipeline.hpp"
#include "rewrite/checkpoints.hpp"
#include "rewrite/plan_binding.hpp"
#include "rewrite/write_copies.hpp"

namespace kiln::translator {
namespace {

/// A process that was forked at a checkpoint has no error stream, so warnings go through a file.
std::string warningsPath(const TranslateOptions& options) {
  return options.directory + "/warnings";
}

void printSources(const TranslatedKernel& translated, const TranslateOptions& options) {
  for (const auto& [variant, source] : llvm::zip(translated.lowered.variants, translated.sources))
    if (variant && (options.printEveryVariant || variant->mode == Mode::Plain))
      *options.sources << source.text << '\n';
}

/// Names each file as `__FILE__` would.
void renameFiles(LoweredKernel& lowered, const PathMap& map) {
  for (std::optional<LoweredVariant>& variant : lowered.variants) {
    if (!variant) continue;
    for (FailureSite& site : variant->failureSites)
      site.file = map(withoutPathPrefix(site.file).str());
  }
}

void addKernelIr(TranslatedKernel& translated, llvm::raw_ostream* trace) {
  try {
    const ir::Kernel* code =
        translated.plainIr.emplace(translated.lowered, entryName(translated.kernel)).code();
    if (!code) return;
    if (trace) *trace << "; after if-conversion\n" << ir::print(*code) << '\n';
    findCoverage(*code, translated.lowered);
  } catch (const ir::InvalidKernel& error) {
    throw Refusal(Problem::Internal, error.what());
  }
}

LinkedCode addSimdCode(std::vector<TranslatedKernel>& translated, const DeviceUnit& unit,
                       const TranslateOptions& options) {
  SimdUnit simd(unit.module.get(), simdPolicyOf(options.command), options.trace);
  std::vector<SimdKernel*> kernels;
  for (TranslatedKernel& each : translated) {
    if (!each.plainIr) continue;
    each.simd = simd.add(each.lowered, *each.plainIr, entryName(each.kernel));
    kernels.push_back(&each.simd);
  }
  return simd.link(kernels);
}

/// Returns the text that ends the unit, unless there are diagnostics.
std::string translateKernels(DeviceUnit& unit, const TranslateOptions& options,
                             std::vector<Diagnostic>& diagnostics) {
  std::vector<TranslatedKernel> translated;
  std::vector<Diagnostic> warnings;
  markObjections(unit);
  unit.hasManagedHeap = options.command.has("-DKILN_DETAIL_MANAGED");
  Pipeline pipeline(unit, findOpenArrays, options.trace);
  for (const Kernel& kernel : unit.kernels) {
    try {
      TranslatedKernel result{kernel, {}, {}};
      if (kernel.entry)
        result.lowered = pipeline.lower(kernel, [&](LoweredKernel& lowered) {
          if (lowered.plain().hasRawArrays())
            result.boundsIr = writeBoundsIr(lowered, entryName(kernel));
          if (lowered.standsInByGroups)
            result.standInIr = writeStandInIr(lowered, entryName(kernel));
          removeStandIns(lowered);
        });
      if (options.trace && !result.boundsIr.empty())
        *options.trace << "; for bounds\n" << result.boundsIr << '\n';
      renameFiles(result.lowered, PathMap(options.command, "macro"));
      if (result.lowered.hasPlain()) addKernelIr(result, options.trace);
      for (const auto& [variant, source] : llvm::zip(result.lowered.variants, result.sources))
        if (variant) source = writeOpenCl(kernel, *variant);
      if (result.plainIr && result.plainIr->code())
        for (const Fault& fault : findSharedWrites(*result.plainIr, result.lowered)) {
          const Diagnostic warning = locate(fault, kernel, unit);
          (options.tentative && options.tentative->owns(warning) ? diagnostics : warnings)
              .push_back(warning);
        }
      translated.push_back(std::move(result));
    } catch (const Refusal& refusal) {
      for (const Fault& fault : refusal.faults())
        diagnostics.push_back(locate(fault, kernel, unit));
    }
  }
  if (!diagnostics.empty()) return "";
  if (!options.command.has("-w") && !options.command.has("-DKILN_WARNINGS=0"))
    writeFile(warningsPath(options), formatWarnings(warnings));
  const LinkedCode code = addSimdCode(translated, unit, options);
  if (options.sources)
    for (const TranslatedKernel& kernel : translated) printSources(kernel, options);
  return writeDescriptors(translated, unit, code);
}

/// Other sources are read only if the kernels fail without them.
std::string translateParsed(const ParsedUnit& parsed, const TranslateOptions& options,
                            std::vector<Diagnostic>& diagnostics) {
  const std::vector<Diagnostic> earlier = diagnostics;
  bool lacksDefinitions = false;
  const auto attempt = [&](llvm::function_ref<void(DeviceUnit&)> complete) -> std::string {
    diagnostics = earlier;
    DeviceUnit unit = compileKernels(parsed, diagnostics);
    if (parsed.compiler.getDiagnostics().hasErrorOccurred()) return "";
    unit.isStrict = options.tentative != nullptr;
    complete(unit);
    lacksDefinitions = !unit.missing.empty();
    return translateKernels(unit, options, diagnostics);
  };
  std::string text = attempt([](DeviceUnit&) {});
  std::optional<OtherSources> others;
  for (const Search search : {Search::ByName, Search::Everywhere}) {
    const bool mayHelp = llvm::any_of(diagnostics, [](const Diagnostic& each) {
      return each.advice == Advice::OfProblem &&
             llvm::is_contained({Problem::NoBody, Problem::HostPointer, Problem::HostCall},
                                each.problem);
    });
    if (!lacksDefinitions || !mayHelp) break;
    if (!others) others = findOtherSources(options);
    if (others->sources.empty()) break;
    text = attempt([&](DeviceUnit& unit) {
      Words files = linkDefinitions(unit, others->sources, search, diagnostics);
      if (!others->database.empty()) files.push_back(others->database);
      writeFile(otherFilesPath(options.directory), asFileList(files));
    });
  }
  return text;
}

class Translation {
public:
  explicit Translation(const TranslateOptions& options)
      : options_(options), host_(HostCompiler::probe(options.command)),
        encoding_(options.command, options.tentative ? options.tentative->files : EditedFiles()),
        flags_(clangFlags(options.command, host_)) {
    checkStandard(options.command, host_);
    // Under a name of its own, since Clang cannot force the inclusion of a path with a quote in it.
    const std::string library = options.directory + "/device_library.hpp";
    writeFile(library, deviceLibrarySource());
    append(flags_, {"-Xclang", "-remap-file", "-Xclang", deviceLibraryName + (";" + library)});
    forceInclude(flags_, deviceLibraryName);
  }

  bool run() {
    Words flags = flags_;
    if (options_.tentative) forceInclude(flags, options_.tentative->firstHeader);
    addSourceFlags(flags, options_.command);
    const Words verification = verificationFlags(options_.command);
    append(flags, verification);
    const bool needsErrorStream = options_.trace || options_.tentative || !verification.empty();
    writeFile(warningsPath(options_), "");
    writeFile(otherFilesPath(options_.directory), "");
    const bool isTranslated = parse(
        options_.file, flags, host_, encoding_,
        [&](ParsedUnit& unit) { checkpoints_.isResumed() ? finishResumed(unit) : rewrite(unit); },
        {.afterEachHeader = [&](ParsedUnit& unit) {
          if (!needsErrorStream) checkpoints_.offer(unit);
        }});
    if (options_.tentative && !options_.tentative->failures.empty()) return false;
    if (isTranslated) llvm::errs() << readFile(warningsPath(options_));
    return isTranslated;
  }

private:
  /// The original stays parsed throughout, so that errors can show the user's own text.
  void rewrite(const ParsedUnit& original) {
    TentativeEdits* const tentative = options_.tentative;
    if (tentative && !original.clangErrors.empty()) return failAtClangErrors(original);
    const Reach reach = findReach(original);
    if (!original.clangErrors.empty() && !canIgnoreErrors(original, reach)) return;
    TokenEdits edits(original);
    writeFile(
        symbolRulesPath(options_.directory),
        printRules(planBinding(original, reach, edits, tentative ? tentative->isEdited : nullptr)));
    const Copies copies =
        writeCopies(original, toTextEdits(original, edits), encoding_, options_.directory);
    writeFile(descriptorsPath(options_.directory), "");
    const bool needsSecondParse = hasKernels(original);
    std::vector<Diagnostic> diagnostics = findComputedFunctionNames(original, reach);
    if (needsSecondParse && original.clangErrors.empty() && diagnostics.empty() &&
        checkpoints_.resume(original, edits, copies))
      return;

    std::string end;
    const auto compile = [&](ParsedUnit& parsed) {
      if (errorCount(parsed) > errorCount(original)) return failAtClangErrors(parsed);
      end = translateParsed(parsed, options_, diagnostics);
    };
    if (needsSecondParse && !parse(copies.at(original.sources().getMainFileID()).path, flags_,
                                   host_, encoding_, compile))
      throw std::runtime_error(
          "the errors above come from giving this unit's kernels explicit captures and names");
    if (DeviceUnit empty; !needsSecondParse) end = translateKernels(empty, options_, diagnostics);
    writeEnd(end, original);
    tentative ? llvm::append_range(tentative->failures, diagnostics)
              : report(diagnostics, original);
  }

  void failAtClangErrors(const ParsedUnit& unit) const {
    if (!options_.tentative) return unit.printClangErrors();
    std::vector<Diagnostic>& failures = options_.tentative->failures;
    for (const clang::StoredDiagnostic& each : unit.clangErrors) {
      const Location place = presumedLocation(each.getLocation(), unit.sources());
      if (each.getLevel() == clang::DiagnosticsEngine::Note)
        failures.back().notes.push_back({place, each.getMessage().str()});
      else
        failures.push_back({Problem::Unreadable, each.getMessage().str(), place, {}});
    }
  }

  /// Errors are left for the first process to find again, since it has the user's text.
  void finishResumed(const ParsedUnit& rewritten) const {
    if (!rewritten.clangErrors.empty()) return;
    std::vector<Diagnostic> diagnostics;
    const std::string end = translateParsed(rewritten, options_, diagnostics);
    if (rewritten.compiler.getDiagnostics().hasErrorOccurred()) return;
    writeEnd(end, rewritten);
    if (diagnostics.empty()) Checkpoints::succeed();
  }

  static std::ptrdiff_t errorCount(const ParsedUnit& unit) {
    return llvm::count_if(unit.clangErrors, [](const clang::StoredDiagnostic& each) {
      return each.getLevel() != clang::DiagnosticsEngine::Note;
    });
  }

  /// They can be if the host compiler accepts the unit, and no kernel depends on what Clang does
  /// not. Otherwise it prints them.
  [[nodiscard]] bool canIgnoreErrors(const ParsedUnit& unit, const Reach& reach) const {
    Words check{options_.command.compiler};
    append(check, options_.command.wordsOf({Role::Compile, Role::ForcedInclude}));
    append(check, {"-fsyntax-only", "-w", "-x", "c++", options_.file});
    const bool isValid = !options_.stopsAtClangErrors && runCaptured(check).status == 0;
    const std::vector<Diagnostic> needed =
        isValid ? findUnreadableCode(unit, reach) : std::vector<Diagnostic>();
    if (isValid && needed.empty()) return true;
    unit.printClangErrors();
    report(needed, unit);
    return false;
  }

  /// Nothing follows this text, so the user's macros need not come back.
  void writeEnd(const std::string& text, const ParsedUnit& unit) const {
    std::string start = "#pragma GCC system_header\n"
                        "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n";
    for (const llvm::StringRef name : unit.macrosIn(text)) start += ("#undef " + name + "\n").str();
    encoding_.writeSource(descriptorsPath(options_.directory), start + text);
  }

  const TranslateOptions& options_;
  HostCompiler host_;
  SourceEncoding encoding_;
  Words flags_;
  Checkpoints checkpoints_;
};

} // namespace

TranslateOptions withStandard(TranslateOptions options) {
  if (options.sources && options.command.flagValues("-std=").empty())
    options.command.options.push_back({Role::Compile, {"-std=gnu++20"}, {}, {}});
  return options;
}

bool translateUnit(const TranslateOptions& options) {
  checkFlags(options.command);
  return Translation(withStandard(options)).run();
}

} // namespace kiln::translator
