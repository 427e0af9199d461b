// Runs Csmith programs that scripts/csmith.py has wrapped in structs, on the host and on a device.
#pragma once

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

template <class Program>
std::uint64_t checksumOf() {
  Program program;
  program.main();
  return program.hash;
}

/// Gives the exit status: 0 if every item on the default device agrees with the host.
template <class Program>
int compare(bool hostOnly) {
  const std::uint64_t expected = checksumOf<Program>();
  if (hostOnly) return 0;
  const kiln::Device device = kiln::Device::best();
  // The thread pool gets more than a vector of items.
  std::vector<std::uint64_t> results(device.isOpenCL() ? 2 : 19);
  auto kernel = kiln::makeKernel([&](int i) { results[i] = checksumOf<Program>(); });
  kernel.setDevice(device).execute(kiln::Range::create(results.size(), 1));
  if (!device.isOpenCL() && kernel.getProfile().instructionSet.empty()) {
    std::puts("the kernel ran neither on an OpenCL device nor in SIMD lanes");
    return 1;
  }
  if (results == std::vector(results.size(), expected)) return 0;
  std::printf("checksums %lx and %lx, not %lx\n", results[0], results[1], expected);
  return 1;
}

/// Takes `SEED`, or `SEED host` to find out whether the program ends at all.
inline int runSeed(const std::vector<std::string>& arguments,
                   const std::map<std::string, int (*)(bool)>& seeds) {
  return seeds.at(arguments.at(0))(arguments.size() > 1);
}
