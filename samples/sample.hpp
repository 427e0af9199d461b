// What the samples share: reading a size from the command line, and reporting a launch.
#pragma once

#include <kiln/kiln.hpp>

#include <charconv>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sample {

inline int parseSize(std::string_view text, int largest) {
  int size = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, size).ptr != end || size < 1 || size > largest) {
    throw std::invalid_argument("the size must be a whole number from 1 to " +
                                std::to_string(largest) + ", not '" + std::string(text) + "'");
  }
  return size;
}

/// Prints where the kernel's last launch ran and how long it took. A wrong result throws.
inline void report(const std::string& title, const kiln::Kernel& kernel, bool isCorrect) {
  const kiln::Profile profile = kernel.getProfile();
  if (!isCorrect) throw std::runtime_error(title + " is wrong on " + profile.device.getName());
  using Milliseconds = std::chrono::duration<double, std::milli>;
  std::printf("%s: correct on %s\n  build %.1f ms, transfers %.1f ms, kernel %.1f ms\n",
              title.c_str(), profile.device.getName().c_str(),
              Milliseconds(profile.compileTime).count(), Milliseconds(profile.transferTime).count(),
              Milliseconds(profile.kernelTime).count());
}

/// Prints the error, and returns the exit status.
inline int fail(const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

} // namespace sample
