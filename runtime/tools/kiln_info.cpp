// Lists the devices that Kiln can use, with their limits, and says why any is missing.
#include <kiln/kiln.hpp>

#include <algorithm>
#include <cstdio>
#include <string_view>

namespace {

constexpr const char* usage =
    "usage: kiln-info [--help | --version]\n"
    "Lists the devices that Kiln can use, best first. An index, a kind or "
    "part of a name\ncan be given in KILN_DEVICE.\n";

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
  std::printf("   %-20s%s\n\n", "shares host memory", device.sharesHostMemory() ? "yes" : "no");
}

void printDevices() {
  const std::vector<kiln::Device> devices = kiln::Device::all();
  for (int index = 0; const kiln::Device& device : devices) printDevice(index++, device);
  if (std::ranges::none_of(devices, &kiln::Device::isOpenCL)) {
    std::puts("No OpenCL device was found.");
  }
  for (const std::string& note : kiln::Device::getDiscoveryNotes()) {
    std::printf("Note: %s\n", note.c_str());
  }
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
  if (argc > 1) {
    std::fprintf(stderr, "kiln-info: unexpected argument '%s'\n%s", argv[argc - 1], usage);
    return 2;
  }
  try {
    printDevices();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln-info: %s\n", error.what());
    return 1;
  }
}
