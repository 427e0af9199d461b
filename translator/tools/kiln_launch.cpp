// kiln-launch COMPILER ARGS...: runs a compile command, translating each unit that includes Kiln.
#include "command/compiler_command.hpp"
#include "command/dependency_file.hpp"
#include "command/process.hpp"
#include "command/rewritten_unit.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <exception>

namespace kiln::translator {
namespace {

class Launcher {
public:
  Launcher(const Words& words, std::string translator)
      : words_(words), command_(CompilerCommand::parse(words)), translator_(std::move(translator)) {
  }

  int launch() {
    const Words stages = command_.wordsOf({Role::Stage});
    if (!llvm::all_of(stages, [](const std::string& flag) { return flag == "-c" || flag == "-S"; }))
      return run(words_);
    const bool links = stages.empty();
    const Words outputs = command_.valuesOf(Role::Output);
    if (!links && !outputs.empty() && command_.valuesOf(Role::CxxSource).size() > 1)
      return run(words_); // The compiler has the message for this mistake.

    // Units with kernels are compiled one by one; the rest of the command runs after them.
    Words rest = command_.compiler;
    unsigned translated = 0;
    bool hasOtherInput = false;
    for (const Option& option : command_.options) {
      if (option.role != Role::CxxSource || !includesKiln(option.value)) {
        hasOtherInput |= option.role == Role::CxxSource || option.role == Role::OtherInput;
        append(rest, option.words);
        continue;
      }
      const std::string directory = scratch_.path() + "/" + std::to_string(translated++);
      const std::string ownName =
          llvm::sys::path::stem(option.value).str() + (command_.has("-S") ? ".s" : ".o");
      const std::string target = outputs.empty() ? ownName : outputs.back();
      const std::string output = links ? directory + "/unit.o" : target;
      if (const int status = compileUnit(option.value, directory, output)) return status;
      if (const int status = writeDependencies(option.value, target)) return status;
      if (links && option.language == "none")
        rest.push_back(output);
      else if (links)
        append(rest, {"-x", "none", output, "-x", option.language});
    }
    if (translated == 0) return run(words_);
    return links || hasOtherInput ? run(rest) : 0;
  }

private:
  /// The user's compiler, flags and original source, with `flags` added.
  [[nodiscard]] Words onOriginal(const std::string& source, const Words& flags) const {
    Words words{command_.compiler.back()};
    append(words, command_.wordsOf({Role::Compile, Role::ForcedInclude}));
    append(words, flags);
    append(words, {"-x", "c++", source});
    return words;
  }

  /// A unit that cannot be preprocessed is left for the compiler to report.
  [[nodiscard]] bool includesKiln(const std::string& source) const {
    const Captured headers = runCaptured(onOriginal(source, {"-M", "-w"}));
    return headers.status == 0 &&
           llvm::StringRef(headers.output).contains("kiln/detail/binding.hpp");
  }

  [[nodiscard]] int compileUnit(const std::string& source, const std::string& directory,
                                const std::string& output) const {
    Words translate{translator_,  "--rewrite-into",         directory,
                    "--compiler", command_.compiler.back(), source,
                    "--"};
    append(translate, command_.wordsOf({Role::Compile, Role::ForcedInclude}));
    const Captured translation = runCaptured(translate);
    if (translation.status != 0) {
      // Ordinary errors should look as the user's own compiler gives them.
      if (const int status = run(onOriginal(source, {"-fsyntax-only"}))) return status;
      llvm::errs() << translation.errors;
      return translation.status;
    }
    llvm::errs() << translation.errors;

    const std::string rewritten = rewrittenPath(directory, 0, source);
    const llvm::StringRef sourceDirectory =
        llvm::StringRef(source).drop_back(llvm::sys::path::filename(source).size());
    Words compile = command_.compiler;
    append(compile, command_.wordsOf({Role::Compile}));
    append(compile, {"-Wno-invalid-pch", "-ffile-prefix-map=" + relativePathPrefix() + "=",
                     "-ffile-prefix-map=" + directory + "=kiln",
                     ("-ffile-prefix-map=" + llvm::sys::path::parent_path(rewritten) +
                      "/=" + sourceDirectory)
                         .str(),
                     command_.has("-S") ? "-S" : "-c", "-o", output, "-x", "c++", rewritten});
    return run(compile);
  }

  /// Written from the original, so that the build tool sees the user's own headers.
  [[nodiscard]] int writeDependencies(const std::string& source, const std::string& target) const {
    const std::optional<DependencyRequest> request = DependencyRequest::of(command_, target);
    if (!request) return 0;
    if (const int status = run(onOriginal(source, request->flags))) return status;
    addPrerequisite(request->file, translator_);
    return 0;
  }

  Words words_;
  CompilerCommand command_;
  std::string translator_;
  ScratchDirectory scratch_;
};

} // namespace
} // namespace kiln::translator

int main(int argc, char** argv) {
  const llvm::StringRef first = argc > 1 ? argv[1] : "";
  if (first.empty() || first.starts_with("-")) {
    const bool asked = first == "--help" || first == "-h";
    (asked ? llvm::outs() : llvm::errs())
        << "usage: kiln-launch COMPILER ARGS...\n"
           "Runs the command, and translates the kernels of each C++ source that includes Kiln.\n";
    return asked ? 0 : 2;
  }
  try {
    const std::string self = llvm::sys::fs::getMainExecutable(argv[0], nullptr);
    const std::string translator = llvm::sys::path::parent_path(self).str() + "/kiln-translate";
    return kiln::translator::Launcher({argv + 1, argv + argc}, translator).launch();
  } catch (const std::exception& error) {
    llvm::errs() << "kiln-launch: " << error.what() << '\n';
    return 1;
  }
}
