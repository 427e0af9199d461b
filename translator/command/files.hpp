// Files that the tools read and write. Failures throw `std::runtime_error`.
#pragma once

#include <string>
#include <string_view>

namespace kiln::translator {

std::string readFile(const std::string& path);
/// False for a device, a pipe, a link or `-`, which have to be written where they are.
bool isReplaceable(const std::string& path);
/// Creates the file's directory too. Nobody sees the file half written.
void writeFile(const std::string& path, std::string_view text);

/// A directory that starts empty, and is removed with its contents.
class ScratchDirectory {
public:
  /// Under the system's temporary directory.
  ScratchDirectory();
  /// At `wanted`, in place of what a killed run left there; or as above, if that cannot be made.
  explicit ScratchDirectory(const std::string& wanted);
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  /// Absolute.
  [[nodiscard]] const std::string& path() const { return path_; }

private:
  std::string path_;
};

/// A file with no name in any directory, so that none is left behind.
class MemoryFile {
public:
  explicit MemoryFile(std::string_view text = {});
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string read() const;
  /// By which this process and its children can open it.
  [[nodiscard]] std::string path() const;

private:
  int descriptor_;
};

} // namespace kiln::translator
