#include "command/process.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

using Redirects = llvm::ArrayRef<std::optional<llvm::StringRef>>;

/// Returns a negative status, and sets `crash`, if the program died of a signal.
int execute(const Words& command, Redirects redirects, std::string& crash) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.at(0));
  if (!program) throw std::runtime_error("cannot find the program '" + command[0] + "'");
  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  bool notStarted = false;
  std::string reason;
  const int status = llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt, redirects, 0, 0,
                                               &reason, &notStarted);
  if (notStarted) throw std::runtime_error("cannot run '" + command[0] + "': " + reason);
  if (status < 0) crash = command[0] + ": " + reason + "\n";
  return status < 0 ? 1 : status;
}

} // namespace

ScratchDirectory::ScratchDirectory() {
  llvm::SmallString<128> path;
  std::error_code error = llvm::sys::fs::createUniqueDirectory("kiln", path);
  if (!error) error = llvm::sys::fs::make_absolute(path);
  if (error) throw std::runtime_error("cannot create a temporary directory: " + error.message());

  path_ = path.str();
}

ScratchDirectory::~ScratchDirectory() {
  [[maybe_unused]] const std::error_code leftBehind = llvm::sys::fs::remove_directories(path_);
}

int run(const Words& command) {
  std::string crash;
  const int status = execute(command, {}, crash);
  llvm::errs() << crash;
  return status;
}

Captured runCaptured(const Words& command) {
  const ScratchDirectory scratch;
  const std::string output = scratch.path() + "/output";
  const std::string errors = scratch.path() + "/errors";
  std::string crash;
  const int status = execute(command, {llvm::StringRef(), output, errors}, crash);
  return {status, readFile(output), readFile(errors) + crash};
}

std::string readFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw std::runtime_error("cannot read " + path + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void writeFile(const std::string& path, std::string_view text) {
  const llvm::StringRef directory = llvm::sys::path::parent_path(path);
  std::error_code error =
      directory.empty() ? std::error_code() : llvm::sys::fs::create_directories(directory);
  if (!error) {
    llvm::raw_fd_ostream file(path, error);
    if (!error) {
      file << text;
      file.close();
      error = file.error();
      file.clear_error();
    }
  }
  if (error) throw std::runtime_error("cannot write " + path + ": " + error.message());
}

} // namespace kiln::translator
