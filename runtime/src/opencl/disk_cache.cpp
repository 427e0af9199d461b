#include "opencl/disk_cache.hpp"

#include "support/file.hpp"
#include "support/log.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <system_error>
#include <vector>

namespace kiln::detail {

namespace {

namespace fs = std::filesystem;

/// In the name of every file that the cache makes, and so may remove.
constexpr std::string_view suffix = ".kiln-program";

/// FNV-1a. It names files and detects damage; keys are compared in full.
std::uint64_t hashOf(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

/// An entry is this line, the key and the value.
std::string headerOf(std::string_view key, std::string_view value) {
  return concat("kiln-program 1 ", key.size(), " ", value.size(), " ", hashOf(value), "\n");
}

/// Writing past this limit would raise a signal, and not just fail.
bool exceedsFileSizeLimit(std::size_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

} // namespace

DiskCache DiskCache::configured() { return {settings().cacheDirectory, settings().cacheBytes}; }

std::optional<std::string> DiskCache::load(std::string_view key) const {
  if (directory_.empty()) return std::nullopt;
  const std::string path = pathOf(key);
  const File file(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!file.isOpen() || fstat(file.descriptor(), &status) != 0) return std::nullopt;
  // A program is code, so one that another user could have planted is not trusted.
  const bool isTrusted = status.st_uid == geteuid() || status.st_uid == 0;
  if (!S_ISREG(status.st_mode) || !isTrusted || std::uint64_t(status.st_size) > sizeLimit_) {
    return std::nullopt;
  }

  std::string entry(std::size_t(status.st_size), '\0');
  if (::read(file.descriptor(), entry.data(), entry.size()) == status.st_size) {
    const std::size_t keyStart = entry.find('\n') + 1;
    const std::string_view body = std::string_view(entry).substr(keyStart);
    if (body.starts_with(key) && entry.starts_with(headerOf(key, body.substr(key.size())))) {
      futimens(file.descriptor(), nullptr);
      return entry.substr(keyStart + key.size());
    }
  }
  logDebug("ignoring the damaged or stale cache entry ", path);
  return std::nullopt;
}

void DiskCache::store(std::string_view key, std::string_view value) const {
  const std::string entry = concat(headerOf(key, value), key, value);
  if (entry.size() > sizeLimit_ || exceedsFileSizeLimit(entry.size()) || !isWritable()) return;

  const std::string path = pathOf(key);
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const std::string temporary = concat(path, ".", gettid(), "-", now.count());
  const File file(temporary, O_WRONLY | O_CREAT | O_EXCL, 0644);
  if (!file.isOpen() || !file.writeAt(0, entry) || rename(temporary.c_str(), path.c_str()) != 0) {
    const std::string cause = std::generic_category().message(errno);
    logDebug("cannot write the cache entry ", path, ": ", cause);
    if (file.isOpen()) unlink(temporary.c_str());
  }
  evict();
}

bool DiskCache::isWritable() const {
  std::error_code ignored;
  fs::create_directories(directory_, ignored);
  return fs::is_directory(directory_, ignored) && access(directory_.c_str(), W_OK) == 0;
}

std::string DiskCache::pathOf(std::string_view key) const {
  return concat(directory_, "/", hashOf(key), suffix);
}

void DiskCache::evict() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t size;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::uintmax_t total = 0;
  std::error_code error;
  for (fs::directory_iterator file(directory_, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().filename().native().find(suffix) == std::string::npos) continue;
    // Another process may remove the file at any moment.
    std::error_code gone;
    const std::uintmax_t size = file->file_size(gone);
    if (gone) continue;
    entries.push_back({file->last_write_time(gone), size, file->path()});
    total += size;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= sizeLimit_) break;
    fs::remove(entry.path, error);
    total -= entry.size;
  }
}

} // namespace kiln::detail
