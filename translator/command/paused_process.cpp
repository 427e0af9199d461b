#include "command/paused_process.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

namespace kiln::translator {

PausedProcess::PausedProcess() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  copy_ = fork();
  const bool isCopy = copy_ == 0;
  socket_ = ends[isCopy ? 1 : 0];
  close(ends[isCopy ? 0 : 1]);
  if (isCopy) awaitMessage();
}

PausedProcess::~PausedProcess() { release(); }

bool PausedProcess::resume(const Words& message) {
  const std::string text = llvm::join(message, llvm::StringRef("\0", 1));
  const bool isSent =
      copy_ > 0 &&
      std::cmp_equal(send(socket_, text.data(), text.size(), MSG_NOSIGNAL), text.size());
  return release() && isSent;
}

void PausedProcess::awaitMessage() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  llvm::SmallString<256> text;
  if (llvm::errorToBool(llvm::sys::fs::readNativeFileToEOF(socket_, text)) || text.empty())
    _exit(1);
  for (const llvm::StringRef word : llvm::split(text, '\0')) message_.push_back(word.str());
  dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
}

bool PausedProcess::release() {
  if (socket_ < 0) return false;
  shutdown(socket_, SHUT_WR); // Closing would not do: later copies hold this end too.
  close(std::exchange(socket_, -1));
  int status = 1;
  if (copy_ > 0) llvm::sys::RetryAfterSignal(-1, waitpid, copy_, &status, 0);
  return status == 0;
}

} // namespace kiln::translator
