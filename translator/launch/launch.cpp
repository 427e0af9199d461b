#include "launch/launch.hpp"

#include "command/process.hpp"
#include "command/remarks.hpp"
#include "launch/ccache.hpp"
#include "launch/include_scan.hpp"
#include "launch/precompiled_headers.hpp"
#include "launch/unit_build.hpp"
#include "launch/unread_loops.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>
#include <deque>
#include <map>

namespace kiln::translator {
namespace {

/// Tells a launcher further down the chain how far the one above it has come.
constexpr const char* stageVariable = "KILN_LAUNCH_STAGE";
constexpr const char* underCcache = "ccache";
constexpr const char* translated = "translated";

using Scans = std::map<std::string, IncludeScan>;

/// The sources that the command compiles and that may have kernels.
Scans findCandidates(const CompilerCommand& command) {
  const Words stages = command.wordsOf({Role::Stage});
  const Words sources = command.valuesOf(Role::CxxSource);
  if (!llvm::all_of(stages, [](const std::string& flag) { return flag == "-c" || flag == "-S"; }))
    return {};
  if (!stages.empty() && !command.valuesOf(Role::Output).empty() && sources.size() > 1)
    return {}; // The compiler has the message for this mistake.
  Scans scans;
  for (const std::string& source : sources)
    if (IncludeScan scan = scanIncludes(command, source);
        scan.mayIncludeKiln || scan.mayHaveParallelCode)
      scans.emplace(source, std::move(scan));
  return scans;
}

void remarkOnCSources(const CompilerCommand& command) {
  if (!isOffloading(command) || !wantsRemarks(command)) return;
  for (const Option& option : command.options)
    if (option.role == Role::OtherInput &&
        (option.language == "c" || (option.language == "none" && option.value.ends_with(".c"))))
      llvm::errs() << remarksForUnread(option.value, "it is in a C source; compile that as C++");
}

/// With the stem by which g++ names the files that a linking command makes on the way.
std::string objectToLink(const Words& outputs, const std::string& stem, unsigned repeat) {
  const std::string program = outputs.empty() ? "a" : outputs.back();
  return isReplaceable(program) ? program + "-" + stem + ".o" + std::to_string(repeat) : "";
}

/// Units with kernels are compiled one by one; the rest of the command runs after them.
int build(const Words& words, const CompilerCommand& command, const Scans& candidates,
          const Tools& tools, bool isUnderCcache) {
  const bool links = command.wordsOf({Role::Stage}).empty();
  const Words outputs = command.valuesOf(Role::Output);
  Words rest = command.wrappers;
  rest.push_back(command.compiler);
  std::deque<UnitBuild> units;
  std::map<std::string, unsigned> stems;
  bool hasOtherInput = false;
  for (const Option& option : command.options) {
    if (option.role == Role::CxxSource && candidates.contains(option.value)) {
      const std::string stem = llvm::sys::path::stem(option.value).str();
      const std::string ownName = stem + (command.has("-S") ? ".s" : ".o");
      const std::string target = outputs.empty() ? ownName : outputs.back();
      UnitBuild& unit =
          units.emplace_back(command, tools, option.value, target,
                             links ? objectToLink(outputs, stem, stems[stem]++) : target);
      std::optional<int> status;
      if (candidates.at(option.value).mayHaveParallelCode) status = unit.tryOffload(isUnderCcache);
      if (!status && candidates.at(option.value).mayIncludeKiln && unit.includesKiln())
        status = unit.compile(isUnderCcache);
      if (status) {
        if (*status != 0) return *status;
        if (!links)
          unit.install();
        else if (option.language == "none")
          rest.push_back(unit.compiled());
        else
          append(rest, {"-x", "none", unit.compiled(), "-x", option.language});
        continue;
      }
      units.pop_back();
    }
    hasOtherInput |= option.role == Role::CxxSource || option.role == Role::OtherInput;
    append(rest, option.words);
  }
  if (units.empty()) return run(words);
  return links || hasOtherInput ? run(rest) : 0;
}

} // namespace

int launch(const Words& words, const Tools& tools) {
  const std::optional<std::string> stage = llvm::sys::Process::GetEnv(stageVariable);
  if (stage == translated) become(words);
  CompilerCommand command = CompilerCommand::parse(words);
  replacePrecompiledHeaders(command);
  if (!stage) remarkOnCSources(command);
  const Scans candidates = findCandidates(command);
  // Without a whole digest, ccache stays round the compile of the copy alone.
  const bool isCached = !stage && candidates.size() == 1 && candidates.begin()->second.isComplete &&
                        command.has("-c") && usesCcache(command);
  if (stage || !candidates.empty()) setenv(stageVariable, isCached ? underCcache : translated, 1);
  if (candidates.empty()) become(words);

  forwardInterruptions();
  if (isCached) {
    const int status =
        runThroughCcache(command, {llvm::find(words, command.compiler) + 1, words.end()},
                         candidates.begin()->second, tools);
    if (status != uncacheableStatus) return status;
    setenv(stageVariable, translated, 1);
  }
  return build(words, command, candidates, tools, stage == underCcache);
}

} // namespace kiln::translator
