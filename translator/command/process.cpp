#include "command/process.hpp"

#include "command/files.hpp"

#include <llvm/Support/raw_ostream.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace kiln::translator {
namespace {

std::atomic<pid_t> runningChild = 0;
std::atomic<int> interruption = 0;

void forward(int signal) {
  interruption = signal;
  if (const pid_t child = runningChild) kill(child, signal);
}

std::vector<char*> argumentsOf(const Words& command) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  return arguments;
}

[[noreturn]] void failToStart(const std::string& program, int error) {
  if (error == ENOENT) throw std::runtime_error("cannot find the program '" + program + "'");
  throw std::runtime_error("cannot run '" + program +
                           "': " + std::generic_category().message(error));
}

/// Sets `crash` if the program died of a signal.
int execute(const Words& command, const posix_spawn_file_actions_t* streams, std::string& crash) {
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, command.at(0).c_str(), streams, nullptr,
                                     argumentsOf(command).data(), environ))
    failToStart(command[0], error);
  runningChild = child;
  if (interruption) kill(child, interruption);
  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) failToStart(command[0], errno);
  runningChild = 0;
  if (interruption) throw Interrupted(interruption);
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  crash = command[0] + ": " + strsignal(WTERMSIG(status)) + "\n";
  return 1;
}

} // namespace

int run(const Words& command) {
  std::string crash;
  const int status = execute(command, nullptr, crash);
  llvm::errs() << crash;
  return status;
}

Captured runCaptured(const Words& command) {
  const MemoryFile output;
  const MemoryFile errors;
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &streams, posix_spawn_file_actions_destroy);
  posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, errors.descriptor(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  std::string crash;
  const int status = execute(command, &streams, crash);
  return {status, output.read(), errors.read() + crash};
}

void become(const Words& command) {
  execvp(command.at(0).c_str(), argumentsOf(command).data());
  failToStart(command[0], errno);
}

void forwardInterruptions() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, forward) == SIG_IGN) std::signal(signal, SIG_IGN);
}

} // namespace kiln::translator
