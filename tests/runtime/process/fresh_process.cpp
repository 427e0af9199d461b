#include "process/fresh_process.hpp"

#include "support/helpers.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace kiln::test {

namespace {

[[noreturn]] void runChild(const Environment& environment, const std::function<void()>& body) {
  for (const char* name : {"KILN_DEVICE", "KILN_THREADS", "KILN_CHECK", "KILN_LOG", "KILN_TRACE",
                           "KILN_ZERO_COPY", "KILN_CACHE_SIZE", "KILN_OPENCL_LIBRARY", "KILN_MERGE",
                           "KILN_TUNE", "KILN_SIMD", "KILN_FUSE", "KILN_STATS", "KILN_MANAGED"}) {
    unsetenv(name);
  }
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  try {
    body();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "uncaught: " << error.what();
  }
  std::exit(testing::Test::HasFailure() ? 1 : 0);
}

} // namespace

std::string inFreshProcess(const Environment& environment, const std::function<void()>& body) {
  const TemporaryDirectory directory;
  const std::filesystem::path log = directory.path() / "stderr";
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    if (std::freopen(log.c_str(), "w", stderr) == nullptr) std::abort();
    runChild(environment, body);
  }
  int status = -1;
  waitpid(child, &status, 0);
  std::string text = readFile(log);
  EXPECT_EQ(status, 0) << "the child wrote:\n" << text;
  return text;
}

} // namespace kiln::test
