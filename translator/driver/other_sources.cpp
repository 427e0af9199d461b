#include "driver/other_sources.hpp"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <filesystem>

namespace kiln::translator {
namespace {

using llvm::StringRef;

Words listedSources(const CompilerCommand& command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  for (const std::string& definition : command.flagValues("-D")) {
    StringRef list = definition;
    if (!list.consume_front("KILN_SOURCES=")) continue;
    if (list.size() >= 2 && list.starts_with("\"") && list.ends_with("\""))
      list = list.drop_front().drop_back();
    llvm::cl::TokenizeGNUCommandLine(list, saver, words);
  }
  for (const std::string file : words)
    if (!llvm::sys::fs::is_regular_file(file))
      throw std::runtime_error("KILN_SOURCES lists " + file + ", which is not a file");
  return {words.begin(), words.end()};
}

/// What the commands of one CMake target and configuration have in common, or empty.
std::string cmakeTargetOf(const CompilerCommand& command, const std::filesystem::path& directory) {
  const Words outputs = command.valuesOf(Role::Output);
  const std::string object =
      outputs.empty() ? "" : (directory / outputs.back()).lexically_normal().string();
  const std::size_t end = object.find(".dir/", object.rfind("/CMakeFiles/"));
  if (end == std::string::npos) return "";
  std::string target = object.substr(0, end);
  for (const std::string& definition : command.flagValues("-D"))
    if (definition.starts_with("CMAKE_INTDIR=")) target += definition;
  return target;
}

/// Make runs CMake's commands in a folder below the build's top one.
std::string findDatabase(bool isOfCMake) {
  for (std::filesystem::path folder = std::filesystem::current_path();;
       folder = folder.parent_path()) {
    if (const std::filesystem::path file = folder / "compile_commands.json"; is_regular_file(file))
      return file;
    if (!isOfCMake || !folder.has_relative_path() || exists(folder / "CMakeCache.txt")) return "";
  }
}

/// Those that run in this directory, where their relative paths hold.
std::vector<OtherSource> readDatabase(const std::string& path) {
  std::string problem;
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path, problem, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database) throw std::runtime_error("cannot read " + path + ": " + problem);
  std::vector<OtherSource> entries;
  for (const clang::tooling::CompileCommand& entry : database->getAllCompileCommands()) {
    if (entry.CommandLine.empty() || !llvm::sys::fs::equivalent(entry.Directory, ".")) continue;
    CompilerCommand command = CompilerCommand::parse(entry.CommandLine);
    if (!command.valuesOf(Role::CxxSource).empty())
      entries.push_back({entry.Filename, std::move(command)});
  }
  return entries;
}

} // namespace

OtherSources findOtherSources(const TranslateOptions& options) {
  const std::filesystem::path here = std::filesystem::current_path();
  const std::string target = cmakeTargetOf(options.command, here);
  const Words listed = listedSources(options.command);
  OtherSources found;
  if (!target.empty() || !listed.empty()) found.database = findDatabase(!target.empty());
  const std::vector<OtherSource> entries =
      found.database.empty() ? std::vector<OtherSource>() : readDatabase(found.database);

  const auto add = [&](const std::string& file, const CompilerCommand& command) {
    // A generated source may not be there yet.
    if (llvm::sys::fs::is_regular_file(file) && !llvm::sys::fs::equivalent(file, options.file) &&
        llvm::none_of(found.sources, [&](const OtherSource& known) {
          return llvm::sys::fs::equivalent(known.file, file);
        }))
      found.sources.push_back({file, command});
  };
  for (const std::string& file : options.command.valuesOf(Role::CxxSource))
    add(file, options.command);
  for (const OtherSource& entry : entries)
    if (!target.empty() && cmakeTargetOf(entry.command, here) == target)
      add(entry.file, entry.command);
  for (const std::string& file : listed) {
    const auto entry = llvm::find_if(entries, [&](const OtherSource& each) {
      return llvm::sys::fs::equivalent(each.file, file);
    });
    add(file, entry != entries.end() ? entry->command : options.command);
  }
  if (!found.sources.empty()) found.sources.push_back({options.file, options.command});
  return found;
}

} // namespace kiln::translator
