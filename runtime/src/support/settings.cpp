#include "support/settings.hpp"

#include "support/text.hpp"

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace kiln::detail {

namespace {

constexpr int mostThreads = 4096;
constexpr int defaultCacheMiB = 256;

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

void reject(const char* name, const std::string& expected) {
  std::fprintf(stderr, "kiln: warning: ignoring %s=%s: expected %s\n", name, variable(name).c_str(),
               expected.c_str());
}

int integer(const char* name, int smallest, int largest, int fallback) {
  const std::string text = variable(name);
  if (text.empty()) return fallback;
  int value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && value >= smallest && value <= largest) return value;
  reject(name, concat("a whole number from ", smallest, " to ", largest));
  return fallback;
}

bool flag(const char* name, bool fallback) {
  const std::string text = lowerCase(variable(name));
  if (text == "1" || text == "on" || text == "true" || text == "yes") return true;
  if (text == "0" || text == "off" || text == "false" || text == "no") return false;
  if (!text.empty()) reject(name, "0 or 1");
  return fallback;
}

LogLevel logLevel() {
  const std::string text = lowerCase(variable("KILN_LOG"));
  if (text == "debug") return LogLevel::Debug;
  if (text == "off") return LogLevel::Off;
  if (!text.empty() && text != "warning") reject("KILN_LOG", "debug, warning or off");
  return LogLevel::Warning;
}

OffloadSetting offloadSetting() {
  const std::string text = lowerCase(variable("KILN_OFFLOAD"));
  if (text == "off") return OffloadSetting::Off;
  if (text == "always") return OffloadSetting::Always;
  if (!text.empty() && text != "auto") reject("KILN_OFFLOAD", "auto, off or always");
  return OffloadSetting::Auto;
}

std::string cacheDirectory() {
  if (std::string own = variable("KILN_CACHE_DIR"); !own.empty()) return own;
  if (const std::string xdg = variable("XDG_CACHE_HOME"); xdg.starts_with('/'))
    return xdg + "/kiln";
  if (const std::string home = variable("HOME"); !home.empty()) return home + "/.cache/kiln";
  return "";
}

/// As Open MPI, MPICH and Intel MPI, MVAPICH, and Slurm tell it to the processes that they start.
int localRank() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                           "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"}) {
    if (!variable(name).empty()) return integer(name, 0, 1 << 20, 0);
  }
  return 0;
}

Settings readSettings() {
  Settings read;
  read.device = variable("KILN_DEVICE");
  read.threads = integer("KILN_THREADS", 1, mostThreads, 0);
  read.localRank = localRank();
  read.checkIndices = flag("KILN_CHECK", false);
  read.zeroCopy = flag("KILN_ZERO_COPY", true);
  read.managesHeap = flag("KILN_MANAGED", true);
  read.tunes = flag("KILN_TUNE", true);
  read.printsPrograms = flag("KILN_PRINT_PROGRAMS", false);
  read.printsStatistics = flag("KILN_STATS", false);
  read.fuse = variable("KILN_FUSE");
  read.merge = variable("KILN_MERGE");
  read.simd = variable("KILN_SIMD");
  read.offload = offloadSetting();
  read.logLevel = logLevel();
  read.tracePath = variable("KILN_TRACE");
  read.cacheBytes = std::uint64_t(integer("KILN_CACHE_SIZE", 0, 1 << 20, defaultCacheMiB)) << 20;
  if (read.cacheBytes != 0) read.cacheDirectory = cacheDirectory();
  read.openClLibrary = variable("KILN_OPENCL_LIBRARY");
  return read;
}

} // namespace

const Settings& settings() {
  static const Settings* const instance = new Settings(readSettings());
  return *instance;
}

} // namespace kiln::detail
