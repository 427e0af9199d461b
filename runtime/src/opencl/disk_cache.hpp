#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kiln::detail {

/// A directory of built programs that any number of processes may share. It is only ever a
/// shortcut: no failure to read or write it is an error.
class DiskCache {
public:
  DiskCache(std::string directory, std::uint64_t sizeLimit)
      : directory_(std::move(directory)), sizeLimit_(sizeLimit) {}

  /// The one that the settings name. If they turn it off, it holds and keeps nothing.
  static DiskCache configured();

  /// The bytes stored under exactly this key, if they are there and undamaged.
  [[nodiscard]] std::optional<std::string> load(std::string_view key) const;
  /// Then removes the entries used longest ago, until the directory is within its limit.
  void store(std::string_view key, std::string_view value) const;
  /// Creates the directory if need be.
  [[nodiscard]] bool isWritable() const;

private:
  [[nodiscard]] std::string pathOf(std::string_view key) const;
  void evict() const;

  std::string directory_;
  std::uint64_t sizeLimit_;
};

} // namespace kiln::detail
