#include "command/files.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>
#include <system_error>

namespace kiln::translator {
namespace {

namespace fs = llvm::sys::fs;

std::string createTemporaryDirectory() {
  llvm::SmallString<128> path;
  std::error_code error = fs::createUniqueDirectory("kiln", path);
  if (!error) error = fs::make_absolute(path);
  if (error) throw std::runtime_error("cannot create a temporary directory: " + error.message());
  return path.str().str();
}

std::error_code writeInPlace(const std::string& path, std::string_view text) {
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (error) return error;
  file << text;
  if (path == "-")
    file.flush();
  else
    file.close();
  error = file.error();
  file.clear_error();
  return error;
}

} // namespace

std::string readFile(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) throw std::runtime_error("cannot read " + path + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

bool isReplaceable(const std::string& path) {
  fs::file_status status;
  return path != "-" && (fs::status(path, status, false) || fs::is_regular_file(status));
}

void writeFile(const std::string& path, std::string_view text) {
  const llvm::StringRef directory = llvm::sys::path::parent_path(path);
  std::error_code error = directory.empty() ? std::error_code() : fs::create_directories(directory);
  const std::string part = isReplaceable(path) ? path + ".kiln-part" : path;
  if (!error) error = writeInPlace(part, text);
  if (!error && part != path) error = fs::rename(part, path);
  if (error) throw std::runtime_error("cannot write " + path + ": " + error.message());
}

ScratchDirectory::ScratchDirectory() : path_(createTemporaryDirectory()) {}

ScratchDirectory::ScratchDirectory(const std::string& wanted) {
  llvm::SmallString<128> path(wanted);
  const bool isMade = !fs::make_absolute(path) && !fs::remove_directories(path) &&
                      !fs::create_directory(path, false);
  llvm::sys::path::remove_dots(path);
  path_ = isMade ? path.str().str() : createTemporaryDirectory();
}

ScratchDirectory::~ScratchDirectory() {
  [[maybe_unused]] const std::error_code leftBehind = fs::remove_directories(path_);
}

MemoryFile::MemoryFile(std::string_view text) : descriptor_(memfd_create("kiln", MFD_CLOEXEC)) {
  if (descriptor_ < 0)
    throw std::system_error(errno, std::generic_category(), "cannot create a file in memory");
  llvm::raw_fd_ostream(descriptor_, false) << text;
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::read() const {
  const auto buffer = llvm::MemoryBuffer::getOpenFile(descriptor_, "", -1, false, true);
  if (!buffer) throw std::system_error(buffer.getError(), "cannot read a file in memory");
  return (*buffer)->getBuffer().str();
}

std::string MemoryFile::path() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor_);
}

} // namespace kiln::translator
