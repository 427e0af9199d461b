#include "driver/translate_unit.hpp"

#include "command/files.hpp"
#include "command/path_map.hpp"
#include "command/process.hpp"
#include "command/rewritten_unit.hpp"
#include "command/unsupported_flags.hpp"
#include "driver/device_library.hpp"
#include "driver/report.hpp"
#include "emit/descriptor_writer.hpp"
#include "emit/opencl_writer.hpp"
#include "frontend/clang_flags.hpp"
#include "frontend/compile_kernels.hpp"
#include "frontend/find_kernels.hpp"
#include "frontend/function_names.hpp"
#include "frontend/unreadable_code.hpp"
#include "ir/text.hpp"
#include "kernel_ir/coverage.hpp"
#include "model/refusal.hpp"
#include "passes/inline/mark_objections.hpp"
#include "passes/pipeline.hpp"
#include "rewrite/checkpoints.hpp"
#include "rewrite/plan_binding.hpp"
#include "rewrite/write_copies.hpp"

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

/// Names each file as `__FILE__` would.
void renameFiles(LoweredKernel& lowered, const PathMap& map) {
  const std::string prefix = relativePathPrefix();
  for (std::optional<LoweredVariant>& variant : lowered.variants) {
    if (!variant) continue;
    for (FailureSite& site : variant->failureSites) {
      llvm::StringRef file = site.file;
      file.consume_front(prefix);
      site.file = map(llvm::sys::path::remove_leading_dotslash(file).str());
    }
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
  markObjections(unit);
  Pipeline pipeline(unit, options.trace);
  for (const Kernel& kernel : unit.kernels) {
    try {
      TranslatedKernel result{kernel, kernel.entry ? pipeline.lower(kernel) : LoweredKernel(), {}};
      renameFiles(result.lowered, PathMap(options.command, "macro"));
      for (const auto& [variant, source] : llvm::zip(result.lowered.variants, result.sources))
        if (variant) source = writeOpenCl(kernel, *variant);
      if (result.lowered.hasPlain()) addKernelIr(result, options.trace);
      translated.push_back(std::move(result));
    } catch (const Refusal& refusal) {
      for (const Fault& fault : refusal.faults())
        diagnostics.push_back(locate(fault, kernel, unit));
    }
  }
  if (!diagnostics.empty()) return "";
  const LinkedCode code = addSimdCode(translated, unit, options);
  if (options.sources)
    for (const TranslatedKernel& kernel : translated) printSources(kernel, options);
  return writeDescriptors(translated, unit, code);
}

/// Where nothing is compiled, the standard may be left out.
TranslateOptions withStandard(TranslateOptions options) {
  if (options.sources && options.command.flagValues("-std=").empty())
    options.command.options.push_back({Role::Compile, {"-std=gnu++20"}, {}, {}});
  return options;
}

class Translation {
public:
  explicit Translation(const TranslateOptions& options)
      : options_(options), host_(HostCompiler::probe(options.command)), encoding_(options.command),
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
    flags.emplace_back("-DKILN_TRANSLATED");
    for (const std::string& file : options_.command.valuesOf(Role::ForcedInclude))
      forceInclude(flags, file);
    const Words verification = verificationFlags(options_.command);
    append(flags, verification);
    const bool needsErrorStream = options_.trace || !verification.empty();
    return parse(
        options_.file, flags, host_, encoding_,
        [&](ParsedUnit& unit) { checkpoints_.isResumed() ? finishResumed(unit) : rewrite(unit); },
        [&](ParsedUnit& unit) {
          if (!needsErrorStream) checkpoints_.offer(unit);
        });
  }

private:
  /// The original stays parsed throughout, so that errors can show the user's own text.
  void rewrite(const ParsedUnit& original) {
    const Reach reach = findReach(original);
    if (!original.clangErrors.empty() && !canIgnoreErrors(original, reach)) return;
    TokenEdits edits(original);
    writeFile(symbolRulesPath(options_.directory), printRules(planBinding(original, reach, edits)));
    const Copies copies =
        writeCopies(original, toTextEdits(original, edits), encoding_, options_.directory);
    writeFile(descriptorsPath(options_.directory), "");
    const bool needsSecondParse = hasKernels(original);
    std::vector<Diagnostic> diagnostics = findComputedFunctionNames(original, reach);
    if (needsSecondParse && original.clangErrors.empty() && diagnostics.empty() &&
        checkpoints_.resume(original, edits, copies))
      return;

    std::optional<DeviceUnit> unit(std::in_place);
    const auto compile = [&](ParsedUnit& parsed) {
      if (errorCount(parsed) > errorCount(original)) return parsed.printClangErrors();
      unit.emplace(compileKernels(parsed, diagnostics));
    };
    if (needsSecondParse && !parse(copies.at(original.sources().getMainFileID()).path, flags_,
                                   host_, encoding_, compile))
      throw std::runtime_error(
          "the errors above come from giving this unit's kernels explicit captures and names");
    writeEnd(translateKernels(*unit, options_, diagnostics), original);
    report(diagnostics, original);
  }

  /// Errors are left for the first process to find again, since it has the user's text.
  void finishResumed(const ParsedUnit& rewritten) const {
    if (!rewritten.clangErrors.empty()) return;
    std::vector<Diagnostic> diagnostics;
    DeviceUnit unit = compileKernels(rewritten, diagnostics);
    if (rewritten.compiler.getDiagnostics().hasErrorOccurred()) return;
    writeEnd(translateKernels(unit, options_, diagnostics), rewritten);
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

bool translateUnit(const TranslateOptions& options) {
  checkFlags(options.command);
  return Translation(withStandard(options)).run();
}

} // namespace kiln::translator
