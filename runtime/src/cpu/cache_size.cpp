#include "cpu/cache_size.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <string>

namespace kiln::detail {

namespace {

struct Caches {
  std::size_t bytesEach = 0;
  long count = 1;
};

/// On AMD's processors `sysconf` gives the sum of a socket's caches, of which a core uses one, and
/// a virtual machine may have only one.
Caches findCaches() {
  const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index3/";
  std::size_t kibibytes = 0;
  std::ifstream(folder + "size") >> kibibytes;
  long sharers = 0;
  std::ifstream map(folder + "shared_cpu_map");
  for (unsigned word = 0; map >> std::hex >> word; map.ignore()) sharers += std::popcount(word);
  if (kibibytes != 0 && sharers != 0)
    return {kibibytes << 10, std::max(sysconf(_SC_NPROCESSORS_ONLN) / sharers, 1L)};
#ifdef _SC_LEVEL3_CACHE_SIZE
  return {std::size_t(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L))};
#else
  return {};
#endif
}

} // namespace

std::size_t sharedCacheBytes(int threads) {
  static const Caches caches = findCaches();
  return caches.bytesEach * std::size_t(std::min<long>(threads, caches.count));
}

} // namespace kiln::detail
