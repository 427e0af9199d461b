// Running other programs. One that cannot be started throws `std::runtime_error`.
#pragma once

#include "command/compiler_command.hpp"

#include <exception>
#include <string>

namespace kiln::translator {

struct Captured {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a program with this process's streams, and gives its exit status.
int run(const Words& command);
Captured runCaptured(const Words& command);
/// Makes this process the program.
[[noreturn]] void become(const Words& command);

struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// From now on, a signal that asks this process to stop goes to the running program, and `run` then
/// throws `Interrupted`, so that destructors clean up.
void forwardInterruptions();

} // namespace kiln::translator
