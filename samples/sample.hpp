// What the samples share: reading a size from the command line, and reporting on their work.
#pragma once

#include <kiln/kiln.hpp>

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sample {

using Milliseconds = std::chrono::duration<double, std::milli>;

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
  std::printf("%s: correct on %s\n  build %.1f ms, transfers %.1f ms, kernel %.1f ms\n",
              title.c_str(), profile.device.getName().c_str(),
              Milliseconds(profile.compileTime).count(), Milliseconds(profile.transferTime).count(),
              Milliseconds(profile.kernelTime).count());
}

/// For work of several launches, which then must not fall back to different devices.
class Stopwatch {
public:
  Stopwatch() { kiln::setDefaultDevice(device_); }
  void stop() { end_ = std::chrono::steady_clock::now(); }

  void report(const std::string& title, bool isCorrect) const {
    if (!isCorrect) throw std::runtime_error(title + " is wrong on " + device_.getName());
    std::printf("%s: correct on %s\n  %.1f ms, with builds and transfers\n", title.c_str(),
                device_.getName().c_str(), Milliseconds(end_ - start_).count());
  }

private:
  /// The thread pool, in a build without the translator.
  kiln::Device device_ = kiln::makeKernel([] {}).getSource().empty() ? kiln::Device::threadPool()
                                                                     : kiln::getDefaultDevice();
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now(), end_;
};

/// Drawn only on a terminal, and wiped at the end.
class ProgressBar {
public:
  explicit ProgressBar(int total) : total_(total) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { draw(""); }

  void show(int done) const {
    const std::size_t width = 40, filled = width * std::clamp(done, 0, total_) / total_;
    draw(std::string(filled, '#').append(width - filled, '.'));
  }

private:
  static void draw(const std::string& text) {
    if (isatty(STDERR_FILENO) != 0) std::fprintf(stderr, "\r\033[K%s", text.c_str());
  }

  int total_;
};

/// Prints the error, and returns the exit status.
inline int fail(const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

} // namespace sample
