// Launches before `main` starts and after it ends, on the device that KILN_DEVICE names. It is a
// program of its own, since GoogleTest is not running at those times.
#include "support/kernels.hpp"

#include <cstdio>
#include <cstdlib>

namespace {

using namespace kiln::test;

bool hasMainEnded = false;

void require(bool holds, const kiln::Kernel& kernel, const char* when) {
  const kiln::Device device = kernel.getProfile().device;
  std::printf("%s, on %s: %s\n", when, device.getName().c_str(), holds ? "right" : "wrong");
  std::fflush(stdout);
  // Some drivers are gone by the time static destructors run; the profile must then say so.
  const bool hasShutDown = kernel.getProfile().fallbackReason.find("exiting") != std::string::npos;
  if (!holds ||
      device != (hasShutDown && hasMainEnded ? kiln::Device::threadPool() : kiln::Device::best()))
    std::_Exit(1);
}

/// Constructed before Kiln or any driver has started, and so destroyed after all that they
/// register.
struct Earliest {
  WordBuffer kept;

  ~Earliest() {
    Add<WordBuffer> built({kept, kept, 1});
    built.execute(100);
    require(kept[99] == 7, built, "a built kernel in a static destructor");

    Rows unbuilt({{{{1, 2}}}});
    unbuilt.executeAsync(1).wait();
    require(unbuilt.rows[0].values[1] == 4, unbuilt, "a new kernel in a static destructor");
  }
} earliest;

struct Launcher {
  Launcher() {
    earliest.kept = WordBuffer(100);
    Add<WordBuffer> add({earliest.kept, earliest.kept, 1});
    add.execute(100);
    require(earliest.kept.read()[99] == 1, add, "in a static constructor");
  }
} launcher;

} // namespace

int main() {
  Add<WordBuffer>({earliest.kept, earliest.kept, 1}).execute(100);
  hasMainEnded = true;
}
