"""find_package(Kiln), on a project whose kernels cross units and libraries."""

import os
import shutil
import textwrap
from pathlib import Path

from workspace import PREFIX, WorkspaceTest

# So that both kinds of generator are covered, without doubling the builds.
GENERATOR = "Ninja" if "clang" in os.environ["CXX"] else "Unix Makefiles"

ANSWERS = textwrap.dedent("""\
    static library
      inline function: 10 11 12
      template of int: 0 2 4
      template of float: 0 2 5
      returned lambda: 10 12 14
      private functor: 100 101 102
    shared library
      inline function: 20 21 22
      template of int: 0 3 6
      template of float: 0 3 7
      returned lambda: 20 23 26
      private functor: 200 202 204
    executable
      inline function: 30 31 32
      template of int: 0 4 8
      template of float: 0 4 9
      returned lambda: 30 34 38
      private functor: 300 297 294
    class of the static library: 50 51 54
    class of the shared library: 60 61 68
    """)


class Package(WorkspaceTest):
    template = "binding"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        shutil.copytree(PREFIX, cls.shell.path / "kiln prefix", symlinks=True)
        cls.shell.run(f"cmake -S . -B build -G '{GENERATOR}' -DCMAKE_PREFIX_PATH=\"$PWD/kiln prefix\" "
                      "-DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror' && cmake --build build")

    def object_times(self) -> dict[Path, int]:
        times = {path: path.stat().st_mtime_ns for path in self.shell.path.rglob("*.cpp.o")}
        self.assertEqual(len(times), 3)
        return times

    def test_each_object_runs_its_own_kernel(self) -> None:
        for device in ("opencl", "threads", "sequential"):
            with self.subTest(device):
                self.assertEqual(self.shell.run(f"KILN_DEVICE={device} build/app").out, ANSWERS)

    def test_the_tools_are_imported_from_where_the_prefix_is_now(self) -> None:
        tools = self.shell.path / "kiln prefix/bin"
        self.assertEqual((self.shell.path / "build/tools.txt").read_text().splitlines(),
                         [f"{tools}/kiln-launch", f"{tools}/kiln-translate"])

    def test_a_second_build_compiles_nothing(self) -> None:
        before = self.object_times()
        self.shell.run("cmake --build build")
        self.assertEqual(self.object_times(), before)

    def test_a_changed_header_makes_its_units_stale(self) -> None:
        header = self.shell.path / "kernels.hpp"
        written = header.stat()
        self.addCleanup(os.utime, header, ns=(written.st_atime_ns, written.st_mtime_ns))
        # Make reads the compiler's depfiles at the start of the next build.
        self.shell.run("cmake --build build")
        header.touch()
        plan = self.shell.run("cmake --build build -- -n").out
        for source in ("first.cpp", "second.cpp", "main.cpp"):
            self.assertRegex(plan, f"Building CXX object .*{source}")
