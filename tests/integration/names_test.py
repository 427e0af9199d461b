"""What Kiln adds to a unit takes none of the user's names or macros, and needs no order of includes."""

import re

from workspace import HERE, KILN_FLAGS, WorkspaceTest

LIBRARY = HERE.parent.parent / "translator/device_library"

PROGRAM = """
inline auto makeScaler(int gain, long bias) { return [=](int x) { return gain * x + bias; }; }
inline auto early() { return [](int i) { return i; }; }
using Wide = long long;
struct Complex {}; struct Report {}; struct Region {}; struct Unit {}; struct Source {}; struct Locator {};

#include <kiln/kiln.hpp>
#include <cstdio>
#include <vector>

using Out = std::vector<Wide>;
using Base = kiln::Kernel;
template <class F> void launch(F f) { kiln::parallelFor(2, f); }
struct Cell { int value = 1; } cell;
int total = 0;

{macros}

struct Add : Base { Out out = Out(2); void run() override { out[getGlobalId()] = 7; } };

int main() {
  static int calls = 100;
  const auto scale = makeScaler(3, 1);
  Out out(2);
  launch(early());
  launch([&](int i) { out[i] = scale(i) + calls + cell.value + total; });
  Add add;
  add.execute(2);
  printf("%lld %lld\\n", out[1], add.out[1]);
}
#define value 1 +
#define cell 2 +
#define total 3 +
"""

# Defined after Kiln's header, which has these names too.
LATER = ("kiln detail std remove_pointer_t Binding Ending MergeableCode Region Use Argument ArgumentKind Source Unit Repeat "
         "KernelDescriptor FailureSite SimdImport Locator linkedUnits thisUnit atomic byte uint64_t field bits").split()
# Defined on the command line.
EARLIER = "S Id Key Self self Site Slot Bind Lambda Closure Real Mode re im dividend".split()


class Names(WorkspaceTest):
    def test_the_program_builds_and_runs(self) -> None:
        in_library = set(re.findall(r"\w+", "".join(path.read_text() for path in LIBRARY.iterdir())))
        self.assertLessEqual({"Real", "re", "dividend"}, in_library)
        self.shell.write("names.cpp", PROGRAM.replace("{macros}", "".join(f"#define {name} 1 +\n" for name in LATER)))
        flags = " ".join(f"-D{name}=1+" for name in EARLIER)
        self.shell.run(f"kiln-launch $CXX -O1 {flags} names.cpp {KILN_FLAGS} -o app")
        for device in ("opencl", "threads"):
            self.assertEqual(self.shell.run(f"KILN_DEVICE={device} ./app").out, "105 7\n")
