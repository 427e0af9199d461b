"""What a kernel may do to its process: print, exit, abort, and race."""

import signal

from workspace import KILN_FLAGS, WorkspaceTest

ENDING = r"""
#include <kiln/kiln.hpp>
#include <cstdio>
#include <cstdlib>

[[noreturn]] void die(const char* why, int item) {
  std::fprintf(stderr, "%s at %d\n", why, item);
  std::abort();
}

int main(int, char** words) {
  const int status = std::atoi(words[1]);
  std::atexit([] { std::puts("handler"); });
  kiln::makeKernel([=](int i) {
    if (i != 70) return;
    if (status < 0) die("lost", i);
    std::puts("out");
    std::fprintf(stdout, "item %d\n", i);
    std::fputs("err\n", stderr);
    if (status > 0) std::exit(status);
  }).setDevice(kiln::Device::best()).execute(100);
  std::puts("after");
}
"""
RACES = """#include <kiln/kiln.hpp>
#include <vector>
int last;
void race(std::vector<int>& a, int n) {
  int sum = 0, j = 0, first = 0;
  bool isSeen = false;
  kiln::parallelFor(n, [&](int i) { sum += a[i]; });
  kiln::parallelFor(n, [&](int i) { for (j = 0; j < i; ++j) a[i] += j; });
  kiln::parallelFor(n, [&](int i) { if (n > 2) last = i; });
  kiln::parallelFor(n, [&](int i) { isSeen = true; kiln::atomicAdd(sum, i); if (i == 0) first = a[i]; });
}
"""


class Process(WorkspaceTest):
    def test_output_comes_before_the_end_on_every_device(self):
        self.shell.write("ending.cpp", ENDING)
        self.shell.run(f"kiln-launch $CXX -std=c++20 -O1 ending.cpp {KILN_FLAGS} -o ending")
        for device in ("opencl", "threads", "sequential"):
            for argument, status, out, err in ((0, 0, "out\nitem 70\nafter\nhandler\n", "err\n"),
                                               (7, 7, "out\nitem 70\nhandler\n", "err\n"),
                                               (-1, -signal.SIGABRT, "", "lost at 70\n")):
                with self.subTest(device=device, argument=argument):
                    result = self.shell.run(f"KILN_DEVICE={device} exec ./ending {argument}", status)
                    self.assertEqual((result.out, result.err), (out, err))

    def test_a_scalar_that_every_item_updates_is_a_warning_even_under_werror(self):
        self.shell.write("races.cpp", RACES)
        errors = self.shell.run("kiln-launch $CXX -std=c++20 -Werror -c races.cpp $(pkg-config --cflags kiln)").err
        warnings = [line for line in errors.splitlines() if "warning" in line]
        self.assertEqual(len(warnings), 3, errors)
        for warning, (line, name) in zip(warnings, ((7, "sum"), (8, "j"), (9, "last"))):
            self.assertRegex(warning, rf"^races.cpp:{line}:.* '{name}' ")
            self.assertIn("[kiln-shared-write]", warning)
