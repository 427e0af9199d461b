#pragma once

#include "command/compiler_command.hpp"

#include <sys/types.h>

namespace kiln::translator {

/// A copy of this process as it is now, which waits until it is resumed or no longer wanted.
class PausedProcess {
public:
  /// In the copy, this returns only once it is resumed, with nowhere to print errors. The copy has
  /// the calling thread alone, and must end by `_exit`.
  PausedProcess();
  PausedProcess(const PausedProcess&) = delete;
  PausedProcess& operator=(const PausedProcess&) = delete;
  ~PausedProcess();

  /// What `resume` was given. Empty, except in the copy.
  [[nodiscard]] const Words& message() const { return message_; }
  /// Waits for the copy to end. Returns whether there was one, and its status was 0.
  bool resume(const Words& message);

private:
  void awaitMessage();
  bool release();

  pid_t copy_ = -1;
  int socket_ = -1;
  Words message_;
};

} // namespace kiln::translator
