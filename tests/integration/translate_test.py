"""kiln-translate on the command line."""

import re

from workspace import HERE, KILN_CFLAGS, WorkspaceTest

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Multiples LANGUAGES CXX)
find_package(Kiln REQUIRED)
add_executable(app flagged.cpp)
target_compile_definitions(app PRIVATE FACTOR=4321)
kiln_add_kernels(app)
"""


class Translate(WorkspaceTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.shell.run("cp multiples.cpp flagged.cpp")
        cls.shell.replace("flagged.cpp", "scale * (i + 1)", "FACTOR ^ i")

    def test_flags_follow_two_dashes(self) -> None:
        source = self.shell.run("kiln-translate flagged.cpp -- -DFACTOR=1234").out
        self.assertRegex(source, r"(?s)kernel void .*1234")

    def test_flags_come_from_a_build_folder(self) -> None:
        (self.shell.path / "CMakeLists.txt").write_text(PROJECT)
        self.shell.run("cmake -S . -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        source = self.shell.run("kiln-translate flagged.cpp -p build").out
        self.assertRegex(source, r"(?s)kernel void .*4321")

    def test_an_error_prints_no_source(self) -> None:
        failed = self.shell.run("kiln-translate flagged.cpp -- '-DFACTOR=std::getchar()'", status=1)
        self.assertEqual(failed.out, "")
        self.assertRegex(failed.err, r"flagged\.cpp:11:\d+: error: ")

    def test_bad_arguments_are_named(self) -> None:
        self.assertIn("absent.cpp", self.shell.run("kiln-translate absent.cpp --", status=1).err)
        self.assertIn("compile_commands.json",
                      self.shell.run("kiln-translate flagged.cpp -p nowhere", status=1).err)
        self.assertIn("unknown option -O2", self.shell.run("kiln-translate -O2", status=2).err)

    def test_the_readme_shows_what_its_program_becomes(self) -> None:
        readme = (HERE / "../../README.md").read_text()
        blocks = dict(reversed(re.findall(r"(?s)```(\w+)\n(.*?)```", readme)))
        (self.shell.path / "add.cpp").write_text(blocks["cpp"])
        self.assertEqual(self.shell.run("kiln-translate add.cpp --").out.strip(), blocks["c"].strip())

    def test_a_resumed_parse_gives_what_a_whole_one_does(self) -> None:
        # A traced run takes no checkpoints.
        for folder, option in (("resumed.out", ""), ("whole.out", "--trace")):
            self.shell.run(f"kiln-translate {option} --rewrite-into {folder} resumed/main.cpp -- {KILN_CFLAGS}")
        resumed, whole = ((self.shell.path / folder / "descriptors.hpp").read_text()
                          for folder in ("resumed.out", "whole.out"))
        self.assertEqual(resumed, whole)
        self.assertIn('{"resumed/once.hpp", 10U,', resumed)
        self.assertIn('{"resumed/main.cpp", 10U,', resumed)
