"""A class that g++ and Clang lay out differently stops the build, and no other does."""

from workspace import KILN_CFLAGS, KILN_FLAGS, WorkspaceTest

PRELUDE = """
#include <kiln/kiln.hpp>
#include <cstdio>
#include <vector>
#ifdef __clang__
#define BY_COMPILER(clang, gcc) clang
#else
#define BY_COMPILER(clang, gcc) gcc
#endif
"""

DIFFERING = """
namespace outer { namespace { struct Longer { int value; BY_COMPILER(, int more;) }; } }
struct Nest { struct Swapped { BY_COMPILER(int value; int other;, int other; int value;) }; };
extern "C" { typedef struct { long first; BY_COMPILER(int, short) value; } Narrower; }
struct Shorter { BY_COMPILER(int extra;, ) int value; };
struct Holder : Shorter {};

template <class T> void use() {
  std::vector<T> items(2);
  kiln::parallelFor(2, [&](int i) { items[i].value = 1; });
}
void useAll() { use<outer::Longer>(), use<Nest::Swapped>(), use<Narrower>(), use<Holder>(); }
"""

AGREEING = """
struct Unreached { int value; BY_COMPILER(, int more;) };
namespace other { struct Twice { char other; }; }
using namespace other;
namespace { struct Twice { int value = 1; }; using Mine = Twice; }
inline namespace v1 { union Either { int value = 2; float real; }; }
struct hidden { int value = 3; };
void hidden();
struct BY_COMPILER(ForClang, ForGcc) { int value = 4; };
struct Point { int BY_COMPILER(spare, unused) = 0, value = 6; };
namespace space { struct Point { struct Inner { int value = 7; }; }; }
struct Empty {};
class Awkward : public virtual Empty {
  struct Secret { int value = 5; } secret_;
public:
  [[no_unique_address]] Empty nothing;
  int bits : 3 = 0, later = 0;
  const int& alias = later;
  union { int one; float two; };
  int value() const { return secret_.value; }
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
struct [[deprecated]] Old { int value; };
struct Dated { Old old; [[deprecated]] int older; } const dated{{8}, 0};
#pragma GCC diagnostic pop

int main() {
  Mine twice; Either either; struct hidden behind; BY_COMPILER(ForClang, ForGcc) own; Awkward awkward;
  Point point; space::Point::Inner inner; Dated copy = dated;
  std::vector<Unreached> onHost(1);
  kiln::parallelFor(1, [&](int) KILN_HOST_ONLY { onHost[0].value = 6; });
  int sum = 0;
  auto kernel = kiln::makeKernel([&](int) {
    sum = twice.value + either.value + behind.value + own.value + awkward.value() + point.value + inner.value + copy.old.value;
  });
  const bool isOpenCl = kernel.execute(1).getProfile().device.isOpenCL();
  std::printf("%d %d %d\\n", isOpenCl, sum, onHost[0].value);
}
#define later 1 +
namespace library { struct Point; }
namespace facade { using namespace library; }
using namespace facade;
namespace space { namespace { struct Point; } }
"""


class Layouts(WorkspaceTest):
    def test_each_class_that_differs_is_named(self) -> None:
        self.shell.write("differing.cpp", PRELUDE + DIFFERING)
        errors = self.shell.run(f"kiln-launch $CXX {KILN_CFLAGS} -c differing.cpp", 1).err
        for line, name in enumerate(("Longer", "Nest::Swapped", "Narrower", "Shorter"), start=11):
            self.assertIn(f"disagree on the layout of {name} (differing.cpp:{line})", errors)
        self.assertFalse((self.shell.path / "differing.o").exists())

    def test_classes_that_are_hard_to_name_still_build(self) -> None:
        self.shell.write("agreeing.cpp", PRELUDE + AGREEING)
        for compiler in ("g++", "clang++-19"):
            with self.subTest(compiler):
                self.shell.run(f"kiln-launch {compiler} -Wall -Wextra -Wpedantic -Werror agreeing.cpp {KILN_FLAGS} -o app")
                self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, "1 36 6\n")
