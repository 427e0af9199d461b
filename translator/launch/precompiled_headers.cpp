#include "launch/precompiled_headers.hpp"

#include "command/process.hpp"
#include "launch/dependency_file.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kiln::translator {
namespace {

/// The flags that load the header, or nothing if its text can be found.
Words flagsIfOnlyPrecompiled(const Option& option, const CompilerCommand& command) {
  if (option.words[0] == "-include-pch") return option.words;
  if (option.role != Role::ForcedInclude) return {};
  Words directories = command.flagValues("-I");
  directories.emplace_back(".");
  const auto isFound = [&](const std::string& name) {
    return llvm::any_of(directories, [&](const std::string& directory) {
      return llvm::sys::fs::exists(llvm::sys::path::is_absolute(name) ? name
                                                                      : directory + "/" + name);
    });
  };
  if (isFound(option.value) || !isFound(option.value + ".gch")) return {};
  return {"-fpch-preprocess", "-fpch-deps", "-include", option.value};
}

} // namespace

void replacePrecompiledHeaders(CompilerCommand& command) {
  for (Option& option : command.options) {
    const Words loading = flagsIfOnlyPrecompiled(option, command);
    if (loading.empty()) continue;
    Words question{command.compiler};
    append(question, command.wordsOf({Role::Compile}));
    append(question, loading);
    append(question, {"-M", "-MT", "unit", "-w", "-x", "c++", "/dev/null"});
    const Captured answer = runCaptured(question);
    const Words files = prerequisitesOf(llvm::StringRef(answer.output).split("unit:").second);
    const auto header = llvm::find_if(files, [&](llvm::StringRef file) {
      return file != "/dev/null" && !file.ends_with("/stdc-predef.h") && !file.ends_with(".pch") &&
             !file.ends_with(".gch");
    });
    if (header != files.end()) option = {Role::ForcedInclude, {"-include", *header}, *header, {}};
  }
}

} // namespace kiln::translator
