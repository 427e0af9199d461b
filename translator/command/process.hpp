// Running other programs, and the files that they work on. Failures throw `std::runtime_error`.
#pragma once

#include "command/compiler_command.hpp"

#include <string>
#include <string_view>

namespace kiln::translator {

/// A directory that is removed with its contents.
class ScratchDirectory {
public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  [[nodiscard]] const std::string& path() const { return path_; }

private:
  std::string path_;
};

struct Captured {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs a program with this process's streams, and gives its exit status.
int run(const Words& command);
Captured runCaptured(const Words& command);

std::string readFile(const std::string& path);
/// Creates the file's directory too.
void writeFile(const std::string& path, std::string_view text);

} // namespace kiln::translator
