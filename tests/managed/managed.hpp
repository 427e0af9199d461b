#pragma once

#include "process/fresh_process.hpp"
#include "support/helpers.hpp"

#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <span>

namespace kiln::test {

/// Elements in an array of several pages.
inline constexpr int count = 20'000;
using Words = std::vector<unsigned>;

/// Asks the system, so that the page stays as it is.
inline bool isAbsent(const void* address) {
  char byte = 0;
  const iovec local{&byte, 1};
  const iovec remote{const_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) != 1;
}

/// Static, so that each unit has its own kernel.
static inline void addOne(std::span<unsigned> words) {
  parallelFor(words.size(), [=](int i) { ++words[i]; });
}

/// Adds one to each, and leaves the only copy on the device.
static inline void leaveOnDevice(std::span<unsigned> words) {
  addOne(words);
  EXPECT_TRUE(isAbsent(&words.front()) && isAbsent(&words.back()));
}

/// On a device that copies, as a GPU does.
inline std::string onDevice(const std::function<void()>& body, Environment environment = {}) {
  environment.insert({{"KILN_DEVICE", "opencl"}, {"KILN_ZERO_COPY", "0"}});
  return inFreshProcess(environment, [&] {
    alarm(300);
    body();
  });
}

/// The status of a child that runs `body`, as `waitpid` gives it.
inline int statusOf(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(300);
    body();
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

} // namespace kiln::test
