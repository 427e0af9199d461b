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
#if __has_include(<altivec.h>) || !__has_include(<stdarg.h>)
constexpr int headers = 1;
#else
constexpr int headers = 2;
#endif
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
  agree("headers", 1, [](int) { return headers; });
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

int lookUp(int root) {
  static const char* names[] = {"one", "three"};
  static const double pi = std::acos(-1.0);
  static const int primes[] = {2, 3};
  return names[root][1] + int(pi) + primes[root];
}

int main() {
  static const int table[] = {4, 5};
  agree("statics", 2, [](int i) { return lookUp(i); });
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

# Clang changes the meaning of each of these, and leaves no error where the kernel uses it.
CHANGED = AGREE + """
#include <cmath>
constexpr int side = std::sqrt(16.0);
enum { First = side, Second };
struct alignas(side * 4) Cell { char byte; };
template <int N> struct Weight { static constexpr int value = 1; };
template <int N> using WeightOf = Weight<N>;
template <> struct Weight<side> { static constexpr int value = 2; };
template <int N> constexpr int scale = 1;
template <> constexpr int scale<side> = 2;
template <class T> struct Kind { static int get() { return 1; } };
template <class T> requires(sizeof(T) == side) struct Kind<T> { static int get() { return 2; } };
int pick(long) { return 1; }
template <class T, std::enable_if_t<sizeof(T) == side, int> = 0> int pick(T) { return 2; }

void launch(std::vector<int>& out) {
  kiln::parallelFor(1, [&](int i) {
    out[i] += Second;  // needed
    out[i] += alignof(Cell);  // needed
    out[i] += sizeof(WeightOf<4>);  // needed
    out[i] += scale<4>;  // needed
    out[i] += Kind<int>::get();  // needed
    out[i] += pick(i);  // needed
  });
}
"""

SPELLED = AGREE + """
#include <cassert>
#include <source_location>
template <class T> constexpr int typeId() { return sizeof __PRETTY_FUNCTION__; }  // needed
int place(std::source_location where = std::source_location::current()) { return where.column(); }  // needed
int checked(int i) { return assert(i >= 0), i; }
struct Sized { int size; Sized() : size(sizeof __PRETTY_FUNCTION__) {} };  // needed
void launch(std::vector<int>& out) {
  kiln::parallelFor(1, [&](int i) {
    const char* me = __PRETTY_FUNCTION__;
    std::printf("%s %s", __PRETTY_FUNCTION__, me);
    constexpr int id = typeId<int>();
    out[i] = id + place() + checked(i) + Sized().size;
    if (me[5] == 'w') ++out[i];  // needed
  });
}
"""

WRAPPING = """
#pragma GCC optimize("wrapv")
""" + AGREE + """
int main() { agree("wrapped", 4, [most = 2147483647](int i) { return (most + i + 1L - 1) / 1000; }); }
"""


def needed_lines(text: str) -> set[int]:
    return {number for number, line in enumerate(text.splitlines(), 1) if line.endswith("// needed")}


def reported_lines(errors: str, name: str) -> set[int]:
    return {int(line) for line in re.findall(rf"\.cpp:(\d+):\d+: error: .*\[kiln-{name}]", errors)}


class Reading(WorkspaceTest):
    def test_the_users_files_take_the_hosts_branches(self) -> None:
        self.shell.write("configuration.hpp", CONFIGURATION)
        self.shell.write("branches.cpp", MACROS)
        self.shell.write("strong.cpp", "extern const int replaced = 7;")
        self.shell.run(f"kiln-launch $CXX branches.cpp strong.cpp {KILN_FLAGS} -o app")
        self.assertRegex(self.shell.run("KILN_DEVICE=opencl ./app").out,
                         r"\Amacro 2\nfunction 2\nqueries 5\nheaders 2\nversion \d+\nline 0\nweak 7\n\Z")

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
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl ./app").out, "statics 115\nlambda 6\nclass 8\n")
        self.assertIn("__builtin_iceil", self.shell.run("kiln-translate --clang-errors unreached.cpp --", 1).err)

    def test_a_kernel_that_needs_it_stops_the_build(self) -> None:
        self.shell.write("reached.cpp", REACHED)
        errors = self.shell.run(f"kiln-launch $CXX -c reached.cpp {KILN_CFLAGS}", 1).err
        self.assertLessEqual(needed_lines(REACHED), reported_lines(errors, "unreadable"), errors)
        self.assertIn("__builtin_iceil", errors)

    def test_so_does_one_that_needs_what_clang_changed_in_silence(self) -> None:
        self.shell.write("changed.cpp", CHANGED)
        errors = self.shell.run(f"kiln-launch $CXX -c changed.cpp {KILN_CFLAGS}", 1).err
        self.assertLessEqual(needed_lines(CHANGED), reported_lines(errors, "unreadable"), errors)

    def test_a_functions_full_name_may_be_printed_but_not_computed_with(self) -> None:
        self.shell.write("spelled.cpp", SPELLED)
        errors = self.shell.run(f"kiln-launch $CXX -c spelled.cpp {KILN_CFLAGS}", 1).err
        self.assertEqual(needed_lines(SPELLED), reported_lines(errors, "unsupported"), errors)

    def test_a_pragma_can_make_integers_wrap(self) -> None:
        self.shell.write("wrapping.cpp", WRAPPING)
        self.shell.run(f"kiln-launch $CXX wrapping.cpp {KILN_FLAGS} -o app")
        self.assertEqual(self.shell.run("KILN_DEVICE=opencl KILN_MERGE=4 ./app").out, "wrapped 2147483\n")

    def test_a_launch_that_clang_drops_stops_the_build(self) -> None:
        self.shell.write("launch.cpp", AGREE + REJECTED + "void launch() { kiln::parallelFor(Alias<int>::rank + sizeof(Sized<int>), [] {}); }")
        self.assertIn("[kiln-unreadable]", self.shell.run(f"kiln-launch $CXX -c launch.cpp {KILN_CFLAGS}", 1).err)

    def test_a_flag_for_clang_alone_must_be_one_of_its_own(self) -> None:
        refused = self.shell.run(f"kiln-launch $CXX -c multiples.cpp {KILN_CFLAGS} -DKILN_CLANG_FLAGS='-fwrapv -fipa-pta'", 1)
        self.assertIn("Clang does not know: -fwrapv -fipa-pta", refused.err)
