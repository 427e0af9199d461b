"""For tests of what the launcher does with a command, whatever the kernels."""

import shutil
import unittest

from workspace import PREFIX, Workspace

# What the launcher knows Kiln by. With just what a unit with no kernels needs, it is translated in no time.
KILN_HEADER = "kiln/detail/binding.hpp"
LEAST_KILN = """
#pragma once
namespace kiln::detail {
struct Unit { unsigned version; int kernels; const Unit* next; };
inline const Unit* linkedUnits;
}
"""
TRANSLATED_UNIT = f"""
#include <{KILN_HEADER}>
#ifndef KILN_TRANSLATED
int translated() {{ return 0; }}
#else
int translated() {{ return 1; }}
#endif
"""


class WatchedLauncherTest(unittest.TestCase):
    """Each test has a workspace, in which `tools/kiln-launch` notes each run of its translator."""

    maxDiff = None

    def setUp(self) -> None:
        self.shell = Workspace("programs")
        self.addCleanup(self.shell.close)
        self.shell.write(f"include/{KILN_HEADER}", LEAST_KILN)
        self.shell.write("unit.cpp", TRANSLATED_UNIT)
        self.shell.write("main.cpp", "int translated();\nint main() { return translated() ? 0 : 1; }\n")
        self.shell.write("tools/kiln-translate",
                         f'#!/bin/sh\necho run >>"$0.log"\nexec "{PREFIX}/bin/kiln-translate" "$@"\n')
        shutil.copy(PREFIX / "bin/kiln-launch", self.shell.path / "tools")

    def translations(self, command: str) -> int:
        """How many units the command has translated."""
        self.shell.write("tools/kiln-translate.log", "")
        self.shell.run(command)
        return len((self.shell.path / "tools/kiln-translate.log").read_text().split())

    def assert_translated(self, object_file: str) -> None:
        self.shell.run(f"$CXX main.cpp {object_file} -o app && ./app")
