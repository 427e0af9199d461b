// kiln-launch COMPILER ARGS...: runs a compile command, translating each unit that includes Kiln.
#include "command/process.hpp"
#include "launch/launch.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <exception>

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
    return kiln::translator::launch({argv + 1, argv + argc}, {self, translator});
  } catch (const kiln::translator::Interrupted& interrupted) {
    // Build tools tell an interruption from a failure by how the process ended.
    std::signal(interrupted.signal, SIG_DFL);
    std::raise(interrupted.signal);
  } catch (const std::exception& error) {
    llvm::errs() << "kiln-launch: " << error.what() << '\n';
  }
  return 1;
}
