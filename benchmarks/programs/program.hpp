// The whole programs, as each platform offers them.
#pragma once

#include <chrono>
#include <vector>

namespace kiln::bench {

struct ProgramRun {
  /// By the wall clock, from before its first allocation until the device has finished.
  std::chrono::duration<double> time;
  std::vector<double> result;
};

struct WholeProgram {
  const char* name;
  /// At 1 the problem suits a GPU. A larger `shrink` divides its sides.
  ProgramRun (*run)(int shrink);
};

/// The same programs in the same order.
std::vector<WholeProgram> kilnPrograms();
std::vector<WholeProgram> vectorPrograms();
std::vector<WholeProgram> newArrayPrograms();
std::vector<WholeProgram> openMpPrograms();
std::vector<WholeProgram> offloadedPrograms();
std::vector<WholeProgram> cudaPrograms();

/// Whether Kiln's are run in a `Batch`.
void setBatching(bool isOn);

bool hasCudaDevice();
void setCudaBlockSize(int threads);

} // namespace kiln::bench
