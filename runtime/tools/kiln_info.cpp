// Lists the devices that Kiln can use, with their limits, and says why any is missing.
#include <kiln/kiln.hpp>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string_view>

namespace {

constexpr const char* usage =
    "usage: kiln-info [--check | --help | --version]\n"
    "Lists the devices that Kiln can use, best first. An index, a kind or "
    "part of a name\ncan be given in KILN_DEVICE.\n"
    "--check runs a short self-test on each device, or on the one that KILN_DEVICE names.\n";

void printSize(const char* label, std::size_t bytes) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20;
  const bool isSmall = bytes < 16 * mebibyte;
  std::printf("   %-20s%zu %s\n", label, isSmall ? bytes / 1024 : bytes / mebibyte,
              isSmall ? "KiB" : "MiB");
}

void printDevice(int index, const kiln::Device& device) {
  std::printf("%d: %s\n", index, device.getName().c_str());
  std::printf("   %-20s%s\n", "kind", kiln::toString(device.getKind()));
  if (device.isOpenCL()) std::printf("   %-20s%s\n", "platform", device.getDriver().c_str());
  std::printf("   %-20s%d\n", "compute units", device.getComputeUnits());
  std::printf("   %-20s%d\n", "largest group", device.getMaxGroupSize());
  printSize("local memory", device.getLocalMemorySize());
  printSize("global memory", device.getGlobalMemorySize());
  printSize("largest array", device.getMaxAllocationSize());
  std::printf("   %-20s%s\n", "double", device.hasDouble() ? "yes" : "no");
  std::printf("   %-20s%s\n", "shares host memory", device.sharesHostMemory() ? "yes" : "no");
  if (device.isOpenCL())
    std::printf("   %-20s%s\n", "programs", kiln::detail::quirksAt(std::size_t(index)));
}

void printNotes() {
  if (std::ranges::none_of(kiln::Device::all(), &kiln::Device::isOpenCL)) {
    std::puts("No OpenCL device was found.");
  }
  for (const std::string& note : kiln::Device::getDiscoveryNotes()) {
    std::printf("Note: %s\n", note.c_str());
  }
}

/// In a process of its own, since a driver may crash or hang.
bool passesSelfTest(const std::filesystem::path& program, int index) {
  std::fflush(stdout);
  std::string name = program;
  std::string device = std::to_string(index);
  const std::array<char*, 3> arguments{name.data(), device.data(), nullptr};
  pid_t child = 0;
  if (const int error =
          posix_spawn(&child, name.c_str(), nullptr, nullptr, arguments.data(), environ))
    throw std::system_error(error, std::generic_category(), "cannot run " + name);
  int status = 0;
  if (waitpid(child, &status, 0) != child)
    throw std::system_error(errno, std::generic_category(), "waitpid");
  if (WIFSIGNALED(status))
    std::printf("FAILED: %s\n",
                WTERMSIG(status) == SIGALRM ? "it did not end" : strsignal(WTERMSIG(status)));
  return status == 0;
}

/// Gives the number of devices that failed.
int checkDevices() {
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("kiln-self-test");
  if (!exists(program))
    throw std::runtime_error("--check needs " + program.string() +
                             ", which is built with Kiln's translator");
  const char* const named = std::getenv("KILN_DEVICE");
  int failures = 0;
  for (int index = 0; const kiln::Device& device : kiln::Device::all()) {
    if (named == nullptr || *named == '\0' || device == kiln::Device::best()) {
      printDevice(index, device);
      failures += passesSelfTest(program, index) ? 0 : 1;
      std::puts("");
    }
    ++index;
  }
  printNotes();
  std::printf("Devices that failed with Kiln " KILN_VERSION ": %d\n", failures);
  return failures;
}

void printDevices() {
  const std::vector<kiln::Device> devices = kiln::Device::all();
  for (int index = 0; const kiln::Device& device : devices) {
    printDevice(index++, device);
    std::puts("");
  }
  printNotes();
  if (devices.front().getKind() == kiln::DeviceKind::Cpu) {
    std::puts("Note: unless a device is named, kernels with SIMD code run on the thread pool.");
  }
  std::fflush(stdout);
  std::printf("Default: %s\n", kiln::Device::best().getName().c_str());
}

} // namespace

int main(int argc, char** argv) {
  const std::string_view option = argc == 2 ? argv[1] : "";
  if (option == "--help" || option == "-h") return std::fputs(usage, stdout) < 0 ? 1 : 0;
  if (option == "--version") return std::puts("kiln-info " KILN_VERSION) < 0 ? 1 : 0;
  if (argc > 1 && option != "--check") {
    std::fprintf(stderr, "kiln-info: unexpected argument '%s'\n%s", argv[argc - 1], usage);
    return 2;
  }
  try {
    if (option == "--check") return checkDevices() == 0 ? 0 : 1;
    printDevices();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln-info: %s\n", error.what());
    return 1;
  }
}
