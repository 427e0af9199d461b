"""What a build leaves behind, and what the next one does about it."""

import os
import signal
import time

from watched_launcher import KILN_HEADER, TRANSLATED_UNIT, WatchedLauncherTest

MAKEFILE = """
all: unit.o other.o main.o
%.o: %.cpp
\ttools/kiln-launch $(CXX) -std=c++20 -Iinclude -MMD -MP -c $< -o $@
-include *.d
"""
# The translator is itself built here, as it is under add_subdirectory.
NINJA_FILE = """
rule cxx
  command = "$$PWD/tools/kiln-launch" $$CXX -std=c++20 -Iinclude -MD -MT $out -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule touch
  command = touch $out
build tools/kiln-translate: touch version
build unit.o: cxx unit.cpp || tools/kiln-translate
build other.o: cxx other.cpp || tools/kiln-translate
build main.o: cxx main.cpp || tools/kiln-translate
"""
# Writes half an object, and then sends a signal to the launcher.
DYING_COMPILER = """#!/bin/bash
[[ " $* " == *" -c "* ]] || exec $CXX "$@"
while [[ $1 != -o ]]; do shift; done
echo half >"$2"
kill -s "$SIGNAL" $PPID
[[ $SIGNAL == KILL ]] || exec sleep 100
"""


class Rebuild(WatchedLauncherTest):
    def setUp(self) -> None:
        super().setUp()
        self.shell.write("unit.cpp", '#include "own #1.hpp"\n#ifdef KILN_TRANSLATING\n#include "device.hpp"\n#endif\n'
                         + TRANSLATED_UNIT)
        self.shell.write("other.cpp", f"#include <{KILN_HEADER}>\n")
        for name in ("own #1.hpp", "device.hpp", "version"):
            self.shell.write(name, "")

    def files(self) -> dict[str, int]:
        return {path.name: path.stat().st_mtime_ns for path in self.shell.path.iterdir()}

    def rebuilt(self, tool: str, edited: str | None = None) -> set[str]:
        before = self.files()
        if edited:
            time.sleep(0.02)  # Longer than a tick of the file system's clock.
            os.utime(self.shell.path / edited)
        self.shell.run(tool)
        return {name for name, changed in self.files().items() if name.endswith(".o") and before.get(name) != changed}

    def check_rebuilds(self, tool: str, upgrade: str) -> None:
        self.assertEqual(self.rebuilt(tool), {"unit.o", "other.o", "main.o"})
        self.assertEqual(self.rebuilt(tool), set())
        self.assertEqual(self.rebuilt(tool, "own #1.hpp"), {"unit.o"})
        self.assertEqual(self.rebuilt(tool, "device.hpp"), {"unit.o"})
        self.assertEqual(self.rebuilt(tool, upgrade), {"unit.o", "other.o"})
        self.assertEqual(self.rebuilt(tool), set())

    def test_make_rebuilds_just_what_it_must(self) -> None:
        self.shell.write("Makefile", MAKEFILE)
        self.check_rebuilds("make", "tools/kiln-launch")

    def test_ninja_rebuilds_just_what_it_must(self) -> None:
        self.shell.write("build.ninja", NINJA_FILE)
        self.check_rebuilds("ninja", "version")

    def test_make_survives_a_deleted_header(self) -> None:
        self.shell.write("Makefile", MAKEFILE)
        self.shell.run("make unit.o && rm device.hpp")
        self.shell.write("unit.cpp", TRANSLATED_UNIT)
        self.assertEqual(self.rebuilt("make unit.o", "unit.cpp"), {"unit.o"})

    def test_an_interrupted_build_leaves_the_old_object_and_nothing_else(self) -> None:
        self.shell.write("dying", DYING_COMPILER)
        self.shell.write("unit.o", "old")
        before = self.files().keys()
        command = "exec tools/kiln-launch ./dying -std=c++20 -Iinclude -MD -c unit.cpp"
        for number in (signal.SIGTERM, signal.SIGKILL):
            self.shell.run(f"SIGNAL={number.name[3:]} {command}", status=-number)
            self.assertEqual((self.shell.path / "unit.o").read_text(), "old")
            if number != signal.SIGKILL:
                self.assertEqual(self.files().keys(), before)
        # The next build clears what nothing could.
        self.shell.run("tools/kiln-launch $CXX -std=c++20 -Iinclude -c unit.cpp")
        self.assertEqual(self.files().keys(), before)
        self.assert_translated("unit.o")

    def test_the_compilers_other_outputs_keep_their_names(self) -> None:
        self.shell.run("mkdir direct launched")
        for folder, launcher in (("direct", ""), ("launched", "tools/kiln-launch")):
            self.shell.run(f"{launcher} $CXX -std=c++20 -Iinclude -g -gsplit-dwarf --coverage -MD -c unit.cpp -o {folder}/unit.cpp.o")
        self.assertEqual(self.shell.run("ls -A launched").out, self.shell.run("ls -A direct").out)
        self.assertNotIn(b"descriptors.hpp", (self.shell.path / "launched/unit.cpp.gcno").read_bytes())

    def test_an_output_that_is_no_file_is_written_in_place(self) -> None:
        self.assertIn("translated", self.shell.run("tools/kiln-launch $CXX -std=c++20 -Iinclude -S unit.cpp -o -").out)
        self.shell.run("mkfifo pipe && { cat pipe >piped.s & tools/kiln-launch $CXX -std=c++20 -Iinclude -S unit.cpp -o pipe; wait; }")
        self.assert_translated("piped.s")
