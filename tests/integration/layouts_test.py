"""A class that g++ and Clang lay out differently stops the build, and no other does."""

import re

from workspace import KILN_CFLAGS, KILN_FLAGS, WorkspaceTest

PRELUDE = """
#include <kiln/kiln.hpp>
#include <cstdio>
#include <vector>
"""

# Clang expands the macro in the pragma, and g++ ignores the pragma.
DIFFERING = """
#define TIGHT 1
#pragma pack(TIGHT)
namespace outer { namespace { struct Unnamed { char tag; int value; }; } }
extern "C" { typedef struct { char tag; int value; } Aliased; }
struct Base { char tag; int value; };
template <class T, int N> struct Generic { char tags[N]; T value; };
class Owner { struct Private { char tag; int value; }; public: using Public = Private; };
class Secret { char tag; short hidden; char last[5]; public: alignas(4) int value; };
struct [[deprecated]] Old { char tag; int value; };
struct Derived : Base {};

template <class T> void use() {
  std::vector<T> items(2);
  kiln::parallelFor(2, [&](int i) { items[i].value = 1; });
}
template <class T> void useLocal() {
  struct Local { char tag; T value; };
  use<Local>();
}
void useAll() {
  use<outer::Unnamed>(), use<Aliased>(), use<Derived>(), use<Generic<int, 3>>();
  use<Owner::Public>(), use<Secret>(), use<Old>(), useLocal<long>();
}
"""

AGREEING = """
#ifdef __clang__
#define BY_COMPILER(clang, gcc) clang
#else
#define BY_COMPILER(clang, gcc) gcc
#endif
template <class T> struct Longer { BY_COMPILER(, T more;) T value = 9; };
enum class Kind : char { First = -1 };
template <Kind, bool, template <class...> class List, class... T> struct Mixed { int value = 10; };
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
  struct Local { BY_COMPILER(long, char) first; private: [[maybe_unused]] int second = 0; public: int value = 11; } local;
  Longer<long> longer; Mixed<Kind::First, true, std::vector, const Mine*, int[2], std::nullptr_t> mixed;
  int sum = 0;
  auto kernel = kiln::makeKernel([&](int) {
    sum = twice.value + either.value + behind.value + own.value + awkward.value() + point.value + inner.value + copy.old.value +
          int(longer.value) + mixed.value + local.value;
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
        errors = self.shell.run(f"kiln-launch $CXX {KILN_CFLAGS} -w -c differing.cpp", 1).err
        lines = (PRELUDE + DIFFERING).splitlines()
        for name in ("Unnamed", "Aliased", "Base", "Generic", "Private", "Secret", "Old", "Local"):
            line = next(number for number, text in enumerate(lines, 1) if re.search(rf"\b{name}\b", text))
            self.assertIn(f"disagree on the layout of {name} (differing.cpp:{line})", errors)
        self.assertFalse((self.shell.path / "differing.o").exists())

    def test_classes_that_are_hard_to_name_still_build(self) -> None:
        self.shell.write("agreeing.cpp", PRELUDE + AGREEING)
        for compiler in ("g++", "clang++-19"):
            with self.subTest(compiler):
                self.shell.run(f"kiln-launch {compiler} -Wall -Wextra -Wpedantic -Werror agreeing.cpp {KILN_FLAGS} -o app")
                self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, "1 66 6\n")
