// kiln-translate: prints the OpenCL C of a file's kernels, or rewrites the file for kiln-launch.
#include "command/files.hpp"
#include "command/remarks.hpp"
#include "command/rewritten_unit.hpp"
#include "command/unsupported_flags.hpp"
#include "driver/offload_unit.hpp"

#include <clang/Tooling/CompilationDatabase.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/thread.h>

#include <cstdlib>
#include <optional>

namespace kiln::translator {
namespace {

constexpr llvm::StringLiteral usage = R"(usage: kiln-translate [OPTIONS] FILE -- FLAGS...
       kiln-translate [OPTIONS] FILE -p BUILD_DIR
Prints the OpenCL C of each kernel in FILE, or says why there is none and exits with status 1.

  -p BUILD_DIR        take the compiler and flags from BUILD_DIR/compile_commands.json
  --compiler PROGRAM  the host compiler whose headers and layouts to use (default: $CXX, or c++)
  --all-variants      also print the variants for overlapping data and for KILN_CHECK=1
  --clang-errors      print what Clang rejects, even if no kernel depends on it
  --offload           include OpenMP loops and parallel algorithms, and print the remarks
  --trace             print the IR after each pass to standard error
  --rewrite-into DIR  write the unit that the host compiler builds, and print nothing
)";

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Arguments {
  TranslateOptions options;
  std::string compiler;
  std::string buildDirectory;
  Words flags;
  bool offloads = false;
  bool wantsHelp = false;
};

Arguments parseArguments(const Words& words) {
  Arguments arguments;
  const char* const cxx = std::getenv("CXX"); // NOLINT(concurrency-mt-unsafe): no other thread runs
  arguments.compiler = cxx && *cxx ? cxx : "c++";
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value = [&] {
      if (word + 1 == words.end()) throw UsageError(*word + " needs a value");
      return *++word;
    };
    if (*word == "--") {
      arguments.flags.assign(word + 1, words.end());
      break;
    }
    if (*word == "-p")
      arguments.buildDirectory = value();
    else if (*word == "--compiler")
      arguments.compiler = value();
    else if (*word == "--rewrite-into")
      arguments.options.directory = value();
    else if (*word == "--all-variants")
      arguments.options.printEveryVariant = true;
    else if (*word == "--clang-errors")
      arguments.options.stopsAtClangErrors = true;
    else if (*word == "--offload")
      arguments.offloads = true;
    else if (*word == "--trace")
      arguments.options.trace = &llvm::errs();
    else if (*word == "--help" || *word == "-h")
      arguments.wantsHelp = true;
    else if (word->starts_with("-"))
      throw UsageError("unknown option " + *word + "; compiler flags go after --");
    else if (!arguments.options.file.empty())
      throw UsageError("more than one file given");
    else
      arguments.options.file = *word;
  }
  return arguments;
}

/// Also moves to the command's directory, and makes `file` absolute.
Words commandFromDatabase(const std::string& buildDirectory, std::string& file) {
  std::string problem;
  const auto database =
      clang::tooling::CompilationDatabase::loadFromDirectory(buildDirectory, problem);
  if (!database)
    throw std::runtime_error("no compile_commands.json could be read in " + buildDirectory +
                             "; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  llvm::SmallString<128> absolute(file);
  if (const std::error_code error = llvm::sys::fs::make_absolute(absolute))
    throw std::runtime_error("cannot find " + file + ": " + error.message());
  llvm::sys::path::remove_dots(absolute, true);
  file = absolute.str();
  const auto commands = database->getCompileCommands(file);
  if (commands.empty()) throw std::runtime_error(buildDirectory + " has no command for " + file);
  if (const std::error_code error = llvm::sys::fs::set_current_path(commands[0].Directory))
    throw std::runtime_error("cannot enter " + commands[0].Directory + ": " + error.message());
  return commands[0].CommandLine;
}

/// Lets `kiln-translate FILE --` find Kiln's headers, installed or in the source tree.
Words ownHeaders(const std::string& program) {
  const std::string installed =
      llvm::sys::path::parent_path(program).str() + "/" KILN_BIN_TO_INCLUDE;
  return {"-idirafter",
          llvm::sys::fs::exists(installed + "/kiln/kiln.hpp") ? installed : KILN_SOURCE_INCLUDE};
}

int translate(const std::string& program, const Words& words) {
  Arguments arguments = parseArguments(words);
  TranslateOptions& options = arguments.options;
  if (arguments.wantsHelp) {
    llvm::outs() << usage;
    return 0;
  }
  if (options.file.empty()) throw UsageError("no file given");
  if (!llvm::sys::fs::is_regular_file(options.file))
    throw std::runtime_error("no such file: " + options.file);

  Words command = arguments.buildDirectory.empty()
                      ? Words{arguments.compiler}
                      : commandFromDatabase(arguments.buildDirectory, options.file);
  append(command, arguments.flags);
  std::optional<ScratchDirectory> scratch;
  if (options.directory.empty()) {
    options.directory = scratch.emplace().path();
    options.sources = &llvm::outs();
    append(command, ownHeaders(program));
  }
  options.command = CompilerCommand::parse(command);
  try {
    if (options.sources && (arguments.offloads || isOffloading(options.command))) {
      options.command.options.push_back({Role::Compile, {"-DKILN_DETAIL_MANAGED"}, {}, {}});
      writeFile(remarksPath(options.directory), "");
      const bool isOffloaded = offloadUnit(options);
      llvm::errs() << readFile(remarksPath(options.directory));
      if (isOffloaded) return 0;
    } else if (arguments.offloads) {
      return offloadUnit(options) ? 0 : nothingOffloadedStatus;
    }
    return translateUnit(options) ? 0 : 1;
  } catch (const UnsupportedFlag& error) {
    llvm::errs() << options.file << ": error: " << error.what() << '\n';
    return options.sources ? 1 : UnsupportedFlag::exitStatus;
  }
}

} // namespace
} // namespace kiln::translator

int main(int argc, char** argv) {
  const llvm::InitLLVM crashReports(argc, argv);
  llvm::setBugReportMsg("kiln-translate crashed. Please report this to the Kiln project.\n");
  // Some passes recurse along chains as long as the kernel. Untouched stack costs nothing.
  constexpr unsigned stackBytes = 1U << 30;
  int status = 1;
  llvm::thread(std::optional(stackBytes), [&] {
    try {
      status = kiln::translator::translate(llvm::sys::fs::getMainExecutable(argv[0], nullptr),
                                           {argv + 1, argv + argc});
    } catch (const kiln::translator::UsageError& error) {
      llvm::errs() << "kiln-translate: " << error.what() << "\n\n" << kiln::translator::usage;
      status = 2;
    } catch (const std::exception& error) {
      llvm::errs() << "kiln-translate: error: " << error.what() << '\n';
    }
  }).join();
  return status;
}
