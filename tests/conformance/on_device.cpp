#include "on_device.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <stdexcept>

std::vector<kiln::Device> devicesUnderTest() {
  const char* selector = std::getenv("KILN_DEVICE");
  if (selector != nullptr && *selector != '\0') return {kiln::Device::find(selector)};
  std::vector<kiln::Device> devices = kiln::Device::all();
  // Passing on the host alone would say nothing about the translator.
  if (std::ranges::none_of(devices, &kiln::Device::isOpenCL))
    throw std::runtime_error("there is no OpenCL device; install PoCL, or set KILN_DEVICE=threads");
  return devices;
}

std::string nameOfDevice(const testing::TestParamInfo<kiln::Device>& device) {
  switch (device.param.getKind()) {
  case kiln::DeviceKind::ThreadPool: return "threads";
  case kiln::DeviceKind::Sequential: return "sequential";
  case kiln::DeviceKind::Gpu: return "gpu" + std::to_string(device.index);
  default: return "opencl" + std::to_string(device.index);
  }
}

void expectChosenCode(const kiln::Profile& profile) {
  const char* given = std::getenv("KILN_SIMD");
  const std::string_view set = given != nullptr ? given : "";
  if (set.empty() || set == "auto" || set == "off" || profile.device != kiln::Device::threadPool())
    return;
  // These have overlapping data, printf, ordered atomics, a jump into a loop, or no items.
  constexpr std::array declined{"OverlappingViewsAlias",
                                "ScalarThatLiesInAWrittenContainerIsNotACopy",
                                "ViewsOfDifferentTypesAlias",
                                "ShortAndLongStrings",
                                "OverlappingPointersAlias",
                                "CopiesOfALocalAreOneMemory",
                                "PrintfFormatsAsTheHostDoes",
                                "AtomicsOnGlobalMemory",
                                "StandardAtomicsOfEveryWidth",
                                "TheLastItemToArriveSeesWhatOtherGroupsWrote",
                                "GotoIntoALoop",
                                "NarrowAtomicsFindTheirBytesInAViewWhoseAddressIsUsed",
                                "GlobalsAreReadAndWrittenInPlace",
                                "ALocalReferenceOrViewMayAliasAGlobal",
                                "NoItemsMeansNothingRuns"};
  const std::string_view test = testing::UnitTest::GetInstance()->current_test_info()->name();
  const std::string_view name = test.substr(0, test.find('/'));
  // These follow pointers in their data, and so have no routine with checks.
  constexpr std::array nested{
      "NestedContainers",          "RowsOfATableAreFollowed",
      "ContainersChosenAtRunTime", "SortingRowsInPlace",
      "NestedViewsKeepTheirGaps",  "NestedViewsMayLieAnywhereIfEachIsUsedByItself"};
  if (std::ranges::count(declined, name) != 0 ||
      (std::getenv("KILN_CHECK") != nullptr && std::ranges::count(nested, name) != 0))
    return;
  EXPECT_EQ(profile.instructionSet, set);
}
