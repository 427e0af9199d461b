"""Where Clang would read a unit otherwise than g++, a kernel gives g++'s result or the build stops."""

import re

from workspace import KILN_CFLAGS, KILN_FLAGS, WorkspaceTest

AGREE = """
#include <kiln/kiln.hpp>
#include <cstdio>
#include <vector>

template <class F> void agree(const char* name, int count, F f) {
  std::vector<long> got(count);
  kiln::parallelFor(count, [&](int i) { got[i] = f(i); });
  for (int i = 0; i < count; ++i)
    if (got[i] != f(i)) std::printf("%s: item %d gave %ld, not %ld\\n", name, i, got[i], long(f(i)));
  std::printf("%s %ld\\n", name, got[0]);
}
"""

CONFIGURATION = """
#pragma once
#if defined(__clang__) || __GNUC__ < 5
#define SCALE 1
#else
#define SCALE 2
#endif
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#include <algorithm>
#define HAS(name) __has_builtin(name)
constexpr int queries = HAS(__builtin_shuffle) + 2 * HAS(__builtin_assume) + 4 * __has_attribute(noipa) +
                        8 * (__has_cpp_attribute(clang::musttail) != 0) + 16 * __has_feature(blocks);
"""

MACROS = AGREE + """
#include "configuration.hpp"
#define HERE(ignored) __LINE__
#ifdef __clang__
int chosen() { return 1; }
#else
int chosen() { return 2; }
#endif
__attribute__((weak)) extern const int replaced = 1;

int main() {
  agree("macro", 1, [](int) { return SCALE; });
  agree("function", 1, [](int) { return chosen(); });
  agree("queries", 1, [](int) { return queries; });
  agree("version", 1, [](int) { return __GNUC__ * 1000L + __cpp_constexpr + __cpp_concepts + sizeof __VERSION__; });
  agree("line", 1, [](int) { return __LINE__ - HERE(
                                      on another line); });
  agree("weak", 1, [](int) { const int* volatile place = &replaced; return *place; });
}
"""

# Only g++ works out a square root at compile time.
REJECTED = """
#include <cmath>
constexpr double root = std::sqrt(4.0);
template <class T> struct Sized { char bytes[int(std::sqrt(sizeof(T)))]; static constexpr int rank = 3; };
template <class T> using Alias = Sized<T>;
int onHost() { return __builtin_iceil(root); }
"""

UNREACHED = AGREE + REJECTED + """
struct Solver : kiln::Kernel {
  std::vector<int> out = std::vector<int>(1);
  virtual int report() const { return __builtin_iceil(out[0] + 0.5); }
  void run() override { out[0] = 6; }
};

int main() {
  static const int table[] = {4, 5};
  Sized<int> sized{};
  const int outside = onHost() + sized.bytes[0];
  agree("lambda", 2, [=](int i) { return outside + table[i]; });
  Solver solver;
  solver.execute(1);
  kiln::parallelFor(1, [&](int) KILN_HOST_ONLY { solver.out[0] += __builtin_iceil(0.5); });
  std::printf("class %d\\n", solver.report());
}
"""

REACHED = AGREE + REJECTED + """
int direct(int i) { return __builtin_iceil(i); }  // needed
int dropped(int i) {
  i += Alias<int>::rank;  // needed
  return i;
}
const int lost = Alias<int>::rank;  // needed
int overloaded(long) { return 1; }
int overloaded(int, __float80* = nullptr) { return 2; }  // needed
struct Holder : kiln::Kernel { Sized<int> sized; void run() override {} };  // needed

void launch(std::vector<int>& out) {
  kiln::parallelFor(1, [&](int i) { out[i] = direct(i) + dropped(i) + lost + overloaded(i); });
}
"""


class Reading(WorkspaceTest):
    def test_the_users_files_take_the_hosts_branches(self) -> None:
        self.shell.write("configuration.hpp", CONFIGURATION)
        self.shell.write("branches.cpp", MACROS)
        self.shell.write("strong.cpp", "extern const int replaced = 7;")
        self.shell.run(f"kiln-launch $CXX branches.cpp strong.cpp {KILN_FLAGS} -o app")
        self.assertRegex(self.shell.run("KILN_DEVICE=opencl ./app").out,
                         r"\Amacro 2\nfunction 2\nqueries 5\nversion \d+\nline 0\nweak 7\n\Z")

    def test_literals_and_names_are_read_in_the_input_charset(self) -> None:
        self.shell.write("accents.hpp", 'inline int größe = 1;\ninline int byte(int i) { return größe * "€"[i] & 255; }\n'.encode("cp1252"))
        self.shell.write("charset.cpp", (AGREE + """#include "accents.hpp"
            int main() { int é = 0; agree("bytes", 3, [&](int i) { return byte(i) + é + U'ÿ'; }); }
            """).encode("cp1252"))
        self.shell.run(f"kiln-launch $CXX -finput-charset=cp1252 charset.cpp {KILN_FLAGS} -o app")
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, f"bytes {0xE2 + 0xFF}\n")

    def test_what_only_clang_rejects_blocks_no_other_kernel(self) -> None:
        self.shell.write("unreached.cpp", UNREACHED)
        self.assertEqual(self.shell.run(f"kiln-launch $CXX unreached.cpp {KILN_FLAGS} -o app").err, "")
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, "lambda 6\nclass 8\n")
        self.assertIn("__builtin_iceil", self.shell.run("kiln-translate --clang-errors unreached.cpp --", 1).err)

    def test_a_kernel_that_needs_it_stops_the_build(self) -> None:
        self.shell.write("reached.cpp", REACHED)
        errors = self.shell.run(f"kiln-launch $CXX -c reached.cpp {KILN_CFLAGS}", 1).err
        needed = {number for number, line in enumerate(REACHED.splitlines(), 1) if line.endswith("// needed")}
        reported = {int(line) for line in re.findall(r"reached.cpp:(\d+):\d+: error: .*\[kiln-unreadable]", errors)}
        self.assertLessEqual(needed, reported, errors)
        self.assertIn("__builtin_iceil", errors)

    def test_a_launch_that_clang_drops_stops_the_build(self) -> None:
        self.shell.write("launch.cpp", AGREE + REJECTED + "void launch() { kiln::parallelFor(Alias<int>::rank + sizeof(Sized<int>), [] {}); }")
        self.assertIn("[kiln-unreadable]", self.shell.run(f"kiln-launch $CXX -c launch.cpp {KILN_CFLAGS}", 1).err)

    def test_a_flag_for_clang_alone_must_be_one_of_its_own(self) -> None:
        refused = self.shell.run(f"kiln-launch $CXX -c multiples.cpp {KILN_CFLAGS} -DKILN_CLANG_FLAGS='-fwrapv -fipa-pta'", 1)
        self.assertIn("Clang does not know: -fwrapv -fipa-pta", refused.err)
