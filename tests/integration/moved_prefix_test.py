"""An installed Kiln in an awkward place, used as docs/building.md shows for each build tool."""

import re
import shutil

from route import SOURCE, RouteTest
from workspace import PREFIX

PLACE = "déjà vu"
CMAKE_PREAMBLE = "cmake_minimum_required(VERSION 3.25)\nproject(App LANGUAGES CXX)\n"


def example(language: str) -> str:
    return re.findall(rf"(?s)```{language}\n(.*?)```", (SOURCE / "docs/building.md").read_text())[0]


class MovedPrefix(RouteTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        shutil.copytree(PREFIX, cls.shell.path / PLACE, symlinks=True)
        cls.shell.run("mv multiples.cpp main.cpp && mv without_kiln.cpp physics.cpp")

    def with_prefix(self, command: str, place: str = PLACE) -> str:
        prefix = self.shell.path / place
        packages = prefix / next(PREFIX.rglob("kiln.pc")).parent.relative_to(PREFIX)
        return self.shell.run(f"export PATH='{prefix}/bin':$PATH PKG_CONFIG_PATH='{packages}'; {command}").out

    def test_its_programs_find_their_library_and_headers(self) -> None:
        self.assertIn(PLACE, self.shell.run(f"ldd '{PLACE}/bin/kiln-info'").out)
        self.assertEqual(self.shell.run(f"grep -rIl -e '{SOURCE}' -e before-moving '{PLACE}'", status=1).out, "")

    def test_cmake(self) -> None:
        (self.shell.path / "CMakeLists.txt").write_text(CMAKE_PREAMBLE + example("cmake"))
        self.with_prefix("cmake -B cmake-build -G Ninja && cmake --build cmake-build")
        self.assert_runs_on_opencl("cmake-build/app", kiln=PLACE)

    def test_make(self) -> None:
        (self.shell.path / "Makefile").write_text(example("make"))
        self.with_prefix("make --silent")
        self.assert_runs_on_opencl("./app", kiln=PLACE)
        self.with_prefix("make --question")
        self.with_prefix("make --dry-run --assume-new=scale.hpp | grep -q main.cpp")

    def test_meson(self) -> None:
        (self.shell.path / "meson.build").write_text(example("meson"))
        # pkgconf escapes each byte of an accent, which Meson cannot read.
        (self.shell.path / "plain name").symlink_to(PLACE)
        self.with_prefix("CXX='kiln-launch g++' meson setup meson-build && ninja -C meson-build", "plain name")
        self.assert_runs_on_opencl("meson-build/app", kiln=PLACE)
        self.assertIn("no work to do", self.with_prefix("ninja -C meson-build"))
