#include "launch/unit_build.hpp"

#include "command/path_map.hpp"
#include "command/process.hpp"
#include "command/remarks.hpp"
#include "command/rewritten_unit.hpp"
#include "command/unsupported_flags.hpp"
#include "launch/rename_symbols.hpp"
#include "launch/unread_loops.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

using llvm::StringRef;
namespace path = llvm::sys::path;

/// It keeps the stem, from which the compiler names its other outputs, such as `.gcno` and `.dwo`.
std::string partName(const std::string& object) {
  if (!isReplaceable(object)) return object;
  const StringRef extension = path::extension(object);
  return (StringRef(object).drop_back(extension.size()) + ".kiln-part-" + extension.substr(1))
      .str();
}

ScratchDirectory scratchBeside(StringRef object) {
  if (object.empty() || !isReplaceable(object.str())) return {};
  const StringRef name = path::filename(object);
  return ScratchDirectory((object.drop_back(name.size()) + "." + name + ".kiln").str());
}

/// Gives the copies' paths the names that the originals would have had.
Words prefixMaps(const CompilerCommand& command, const std::string& scratch, StringRef source) {
  Words flags;
  for (const std::string kind : {"debug", "macro"}) {
    const auto add = [&](const std::string& from, const std::string& to) {
      // Compilers disagree about which '=' divides the two.
      if (!StringRef(from + to).contains('='))
        flags.push_back("-f" + kind + "-prefix-map=" + from + "=" + to);
    };
    const PathMap users(command, kind);
    add(relativePathPrefix(), "");
    for (const PathMap::Rule& rule : users.rules())
      if (path::is_relative(rule.from)) add(relativePathPrefix() + rule.from, rule.to);
    add(scratch, "kiln");
    add(path::parent_path(rewrittenPath(scratch, 0, source)).str() + "/",
        users(source.drop_back(path::filename(source).size()).str()));
  }
  return flags;
}

/// Not by its path alone: g++ resolves the links in a system header's.
bool isKilnHeader(const std::string& file) {
  return StringRef(file).ends_with(kilnHeader) ||
         (path::filename(file) == path::filename(kilnHeader) &&
          StringRef(readFile(file)).contains("namespace kiln::detail"));
}

bool usesModules(StringRef text) {
  return llvm::Regex("^(export +)?(module|import)[ ;<\"]", llvm::Regex::Newline).match(text);
}

std::string responseFileText(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    text += '"';
    for (const char character : word) {
      if (character == '"' || character == '\\') text += '\\';
      text += character;
    }
    text += "\"\n";
  }
  return text;
}

} // namespace

UnitBuild::UnitBuild(const CompilerCommand& command, const Tools& tools, std::string source,
                     const std::string& target, std::string object)
    : command_(command), tools_(tools), source_(std::move(source)), object_(std::move(object)),
      scratch_(scratchBeside(object_)),
      compiled_(object_.empty() ? scratch_.path() + "/unit.o" : partName(object_)),
      dependencies_(DependencyRequest::of(command, target)) {}

UnitBuild::~UnitBuild() {
  if (compiled_ == object_) return;
  [[maybe_unused]] const std::error_code leftBehind = llvm::sys::fs::remove(compiled_);
}

bool UnitBuild::includesKiln() {
  const bool servesDepfile = dependencies_ && dependencies_->listsSystemHeaders;
  Words flags = servesDepfile ? dependencies_->printingFlags() : Words{"-M", "-w"};
  // The entry of a compilation database has to name the original too.
  for (const Option& option : command_.options)
    if (option.words[0].starts_with("-MJ")) append(flags, option.words);
  const Captured rules = runCaptured(onOriginal(flags));
  isPreprocessed_ = rules.status == 0;
  if (!isPreprocessed_) return true;
  if (servesDepfile) rules_ = rules.output;
  return llvm::any_of(prerequisitesOf(rules.output), isKilnHeader);
}

int UnitBuild::compile(bool isUnderCcache) {
  if (const int status = translate(isUnderCcache)) return status;
  if (const int status = run(onCopy({}))) return status;
  return finish();
}

std::optional<int> UnitBuild::tryOffload(bool isUnderCcache) {
  const Captured translation = runTranslator({"--offload"});
  if (translation.status != 0) {
    printRemarks(translation.status == nothingOffloadedStatus
                     ? remarksPath(scratch_.path())
                     : failureRemarksPath(scratch_.path()));
    return std::nullopt;
  }
  if (isUnderCcache && needsOtherSources()) return uncacheableStatus;
  // The copy has each loop twice, so warnings come from the original.
  if (runCaptured(onCopy({"-w"})).status != 0) {
    printRemarks(failureRemarksPath(scratch_.path()));
    return std::nullopt;
  }
  if (const int status = run(onOriginal({"-fsyntax-only"}))) return status;
  llvm::errs() << translation.errors;
  printRemarks(remarksPath(scratch_.path()));
  return finish();
}

void UnitBuild::printRemarks(const std::string& path) const {
  if (!wantsRemarks(command_)) return;
  llvm::errs() << (llvm::sys::fs::exists(path)
                       ? readFile(path)
                       : remarksForUnread(source_, "Clang cannot read this unit"));
}

/// The command that compiles the rewritten unit, with `flags` added.
Words UnitBuild::onCopy(const Words& flags) const {
  Words program = command_.wrappers;
  program.push_back(command_.compiler);
  Words arguments = command_.wordsOf({Role::Compile});
  append(arguments, flags);
  append(arguments, prefixMaps(command_, scratch_.path(), source_));
  // Its symbols could not be renamed.
  if (!readFile(symbolRulesPath(scratch_.path())).empty()) arguments.emplace_back("-fno-lto");
  append(arguments, {"-Wno-invalid-pch", command_.has("-S") ? "-S" : "-c", "-o", compiled_, "-x",
                     "c++", rewrittenPath(scratch_.path(), 0, source_)});
  return withArguments(program, arguments);
}

int UnitBuild::finish() {
  const std::vector<SymbolRule> rules = parseRules(readFile(symbolRulesPath(scratch_.path())));
  if (!rules.empty() && llvm::sys::fs::is_regular_file(compiled_)) renameSymbols(compiled_, rules);
  return writeDependencies();
}

void UnitBuild::install() const {
  if (compiled_ == object_) return;
  if (const std::error_code error = llvm::sys::fs::rename(compiled_, object_))
    throw std::runtime_error("cannot write " + object_ + ": " + error.message());
}

Captured UnitBuild::runTranslator(const Words& options) const {
  Words translator{tools_.translator, "--rewrite-into", scratch_.path(), "--compiler",
                   command_.compiler};
  append(translator, options);
  append(translator, {source_, "--"});
  // The sources and the output say where else a definition may be.
  return runCaptured(
      withArguments(translator, command_.wordsOf({Role::Compile, Role::ForcedInclude,
                                                  Role::Language, Role::CxxSource, Role::Output})));
}

bool UnitBuild::needsOtherSources() const {
  return !readFile(otherFilesPath(scratch_.path())).empty();
}

int UnitBuild::translate(bool isUnderCcache) {
  // Clang cannot tell what it has missed in a module, so none of its errors may be passed over.
  const bool hasModules = llvm::sys::fs::is_regular_file(source_) && usesModules(readFile(source_));
  const Captured translation = runTranslator(hasModules ? Words{"--clang-errors"} : Words());
  if (isUnderCcache && translation.status == 0 && needsOtherSources()) return uncacheableStatus;
  const bool blamesFlags = isPreprocessed_ && translation.status == UnsupportedFlag::exitStatus;
  // Ordinary errors should look as the user's own compiler gives them.
  if (translation.status != 0 && !blamesFlags)
    if (const int status = run(onOriginal({"-fsyntax-only"}))) return status;
  llvm::errs() << translation.errors;
  if (translation.status != 0 && hasModules)
    llvm::errs() << source_ << ": note: a unit that includes Kiln cannot be or import a module\n";
  return translation.status != 0 ? 1 : 0;
}

/// From the original, so that the build tool sees the user's own headers.
int UnitBuild::writeDependencies() {
  if (!dependencies_) return 0;
  if (rules_.empty()) {
    const Captured rules = runCaptured(onOriginal(dependencies_->printingFlags()));
    llvm::errs() << rules.errors;
    if (rules.status != 0) return rules.status;
    rules_ = rules.output;
  }
  Words more{nameForBuildTool(tools_.launcher), nameForBuildTool(tools_.translator)};
  const std::string headers =
      readFile(headerListPath(scratch_.path())) + readFile(otherFilesPath(scratch_.path()));
  for (const StringRef header : llvm::split(headers, '\0'))
    if (!header.empty()) more.push_back(header.str());
  dependencies_->write(rules_, more);
  return 0;
}

/// The user's compiler, flags and original source, with `flags` added.
Words UnitBuild::onOriginal(const Words& flags) const {
  Words arguments = command_.wordsOf({Role::Compile, Role::ForcedInclude});
  append(arguments, flags);
  append(arguments, {"-x", "c++", source_});
  return withArguments({command_.compiler}, arguments);
}

/// Arguments that came from a response file may need one again.
Words UnitBuild::withArguments(Words program, const Words& arguments) const {
  if (llvm::sys::commandLineFitsWithinSystemLimits(
          program[0], std::vector<StringRef>(arguments.begin(), arguments.end()))) {
    append(program, arguments);
  } else {
    const std::string file = scratch_.path() + "/arguments";
    writeFile(file, responseFileText(arguments));
    program.push_back("@" + file);
  }
  return program;
}

} // namespace kiln::translator
