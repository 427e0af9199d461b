// The environment variables, read once. A malformed one gets a warning and keeps its default.
#pragma once

#include <cstdint>
#include <string>

namespace kiln::detail {

enum class LogLevel : std::uint8_t { Off, Warning, Debug };

enum class OffloadSetting : std::uint8_t { Auto, Off, Always };

struct Settings {
  std::string device; ///< A selector, or empty.
  int threads = 0;    ///< 0 leaves it to the machine.
  int localRank = 0;  ///< Among the MPI ranks on this machine.
  bool checkIndices = false;
  bool zeroCopy = true;
  bool managesHeap = true;
  bool tunes = true;
  bool printsPrograms = false;
  bool printsStatistics = false;
  std::string merge; ///< As it was given.
  std::string simd;  ///< Likewise.
  std::string fuse;  ///< Likewise.
  OffloadSetting offload = OffloadSetting::Auto;
  LogLevel logLevel = LogLevel::Warning;
  std::string tracePath;
  std::string cacheDirectory; ///< Empty if there is no disk cache.
  std::uint64_t cacheBytes = 0;
  std::string openClLibrary;

  /// Then even a queued launch is waited for.
  [[nodiscard]] bool timesEveryLaunch() const { return printsStatistics || !tracePath.empty(); }
};

const Settings& settings();

} // namespace kiln::detail
