#include "launch/ccache.hpp"

#include "command/files.hpp"
#include "command/process.hpp"
#include "launch/dependency_file.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/xxhash.h>

#include <unistd.h>

namespace kiln::translator {
namespace {

using llvm::StringRef;

bool isCcache(StringRef program) { return llvm::sys::path::filename(program) == "ccache"; }

bool isWrapper(const CompilerCommand& command) {
  return !command.wrappers.empty() && isCcache(command.wrappers.back());
}

/// Empty if the compiler is no link to ccache.
std::string linkedCcache(const std::string& compiler) {
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(compiler);
  llvm::SmallString<128> real;
  if (!found || llvm::sys::fs::real_path(*found, real)) return {};
  return isCcache(real) ? real.str().str() : "";
}

/// Puts `ours` in front of the list that the user has configured.
std::string prepend(const std::string& ours, char separator, StringRef setting,
                    StringRef configuration) {
  const StringRef theirs =
      configuration.split(") " + setting.str() + " = ").second.split('\n').first;
  return theirs.empty() ? ours : ours + separator + theirs.str();
}

/// What the translator sees and the host's preprocessor may not: itself, and every `#if` branch.
std::string keyOf(const CompilerCommand& command, const IncludeScan& scan, const Tools& tools) {
  Words parts{scan.digest};
  append(parts, command.flagValues("-D"));
  append(parts, command.flagValues("-U"));
  // The cached depfile names the tools, so their paths count too.
  for (const std::string& tool : {tools.launcher, tools.translator})
    append(parts, {nameForBuildTool(tool), std::to_string(llvm::xxh3_64bits(readFile(tool)))});
  return llvm::join(parts, "\n");
}

} // namespace

bool usesCcache(const CompilerCommand& command) {
  return isWrapper(command) || !linkedCcache(command.compiler).empty();
}

int runThroughCcache(const CompilerCommand& command, const Words& arguments,
                     const IncludeScan& scan, const Tools& tools) {
  Words outer = command.wrappers;
  Words compile{command.compiler};
  if (isWrapper(command)) compile.insert(compile.begin(), outer.back());
  std::erase_if(outer, isCcache); // A second one would cache by a key without the additions.
  Words query = outer;
  append(query, {isWrapper(command) ? compile[0] : linkedCcache(command.compiler), "-p"});
  const std::string configuration = runCaptured(query).output;

  // ccache splits these lists at spaces and colons, which no path under /proc has.
  const MemoryFile key(keyOf(command, scan, tools));
  const std::string self = "/proc/" + std::to_string(getpid()) + "/exe";
  // `env` comes last, so that no outer wrapper undoes it. CCACHE_CPP2 keeps ccache from handing on
  // preprocessed text.
  append(outer,
         {"env", "-u", "CCACHE_NOCPP2", "CCACHE_CPP2=1",
          "CCACHE_PREFIX=" + prepend(self, ' ', "prefix_command", configuration),
          "CCACHE_EXTRAFILES=" + prepend(key.path(), ':', "extra_files_to_hash", configuration)});
  append(outer, compile);
  append(outer, arguments);
  return run(outer);
}

} // namespace kiln::translator
