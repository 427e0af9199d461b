// Runs Csmith programs that scripts/csmith.py has wrapped in structs, on the host and on a device.
#pragma once

#include <kiln/detail/override_simd.hpp>
#include <kiln/kiln.hpp>

#include <cstdint>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

/// The base of each wrapped program. Csmith's `main` passes it every global in turn.
struct Checksum {
  std::uint64_t hash = 0xCBF29CE484222325;

  void transparent_crc(std::uint64_t value, const char* /*name*/, int /*print*/) {
    hash = (hash ^ value) * 0x100000001B3;
    hash ^= hash >> 29;
  }
};

/// Each item starts with other values in the globals, so that neighbours take different branches.
template <class Program>
std::uint64_t checksumOf(int item) {
  Program program;
  program.vary(item);
  program.main();
  return program.hash;
}

/// Gives the exit status: 0 if every item on the default device agrees with the host, and 2 if the
/// thread pool has no code of its own for the program.
template <class Program>
int compare(bool hostOnly) {
  const kiln::Device device = kiln::Device::best();
  // The thread pool gets more than its widest block.
  std::vector<std::uint64_t> expected(device.isOpenCL() ? 2 : 67);
  constexpr int variants = 5;
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected[i] = i < variants ? checksumOf<Program>(int(i)) : expected[i % variants];
  if (hostOnly) return 0;

  std::vector<std::uint64_t> results;
  auto kernel = kiln::makeKernel([&](int i) { results[i] = checksumOf<Program>(i % variants); });
  for (const char* set : {"baseline", "avx2", "avx512"}) {
    if (!kiln::detail::overrideSimd(set)) break;
    results.assign(expected.size(), 0);
    kernel.setDevice(device).execute(kiln::Range::create(results.size(), 1));
    const std::string used(kernel.getProfile().instructionSet);
    if (!device.isOpenCL() && used.empty()) return 2;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i] == expected[i]) continue;
      std::printf("%s: item %zu gave %lx, not %lx\n", used.c_str(), i, results[i], expected[i]);
      return 1;
    }
    if (used != set) break;
  }
  return 0;
}

/// Takes `SEED`, or `SEED host` to find out whether the program ends at all.
inline int runSeed(const std::vector<std::string>& arguments,
                   const std::map<std::string, int (*)(bool)>& seeds) {
  return seeds.at(arguments.at(0))(arguments.size() > 1);
}
