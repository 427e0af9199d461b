#include <kiln/kiln.hpp>

#include <benchmark/benchmark.h>

#include <cstdio>

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  try {
    // Named, so that a kernel that cannot run there is an error and not another device's figure.
    const kiln::Device device = kiln::Device::best();
    kiln::setDefaultDevice(device);
    benchmark::AddCustomContext("device", device.getName() + ", " + device.getDriver());
    benchmark::RunSpecifiedBenchmarks();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
  benchmark::Shutdown();
}
