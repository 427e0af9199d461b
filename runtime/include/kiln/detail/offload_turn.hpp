// One execution of code that exists twice under OFFLOAD: as the program wrote it, and as kernels.
// This comes before the user's unit, so it includes nothing and every name starts with "kiln".
#pragma once

namespace kiln::detail {

/// What the runtime remembers from choosing one of the two until that has ended.
struct KilnChoice {
  void* kilnRecord = nullptr; ///< Set if the runtime wants to hear of the end.
  double kilnWork = 0;
  double kilnStart = 0; ///< In seconds, if the execution is being timed.
  double kilnPlanning = 0;
  unsigned long long kilnFetches = 0;
  bool kilnIsKernel = false;
  bool kilnIsShort = false;
  bool kilnIsInProgramRace = false;
  bool kilnUsedDevice = false;
};

} // namespace kiln::detail
