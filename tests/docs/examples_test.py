"""The manual's C++ goes through Kiln, and does what the manual says."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from examples import Example, Kind, examples_in
from pages import ROOT, manual
from unit import as_if_alone, write_unit

FLAGS = ["-std=c++20", f"-I{ROOT}/runtime/include", "-isystem/usr/include/eigen3", "-isystem/usr/include/opencv4"]


class ExampleTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="kiln-docs-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def select(self, *kinds: Kind) -> list[Example]:
        examples = [each for page in manual() for each in examples_in(page) if each.kind in kinds]
        self.assertTrue(examples)
        return examples

    def execute(self, *command: str, **variables: str) -> subprocess.CompletedProcess[str]:
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith("KILN_") or name == "KILN_CACHE_DIR"}
        return subprocess.run(command, cwd=self.folder, env=inherited | variables,
                              capture_output=True, text=True, check=False)


class Accepted(ExampleTest):
    def test_examples_build_and_print_what_they_state(self) -> None:
        examples = self.select(Kind.RUN, Kind.NOT_RUN)
        library = Path(os.environ["KILN_TEST_LIBRARY"])
        built = self.execute(os.environ["KILN_TEST_LAUNCH"], os.environ["CXX"], *FLAGS,
                             "-Wall", "-Wextra", "-Werror", "-fopenmp", write_unit(examples, self.folder).name,
                             str(library), f"-Wl,-rpath,{library.parent}", "-lOpenCL", "-lopencv_core",
                             "-o", "examples")
        self.assertEqual(built.returncode, 0, built.stderr)
        self.assertEqual(re.findall(r"warning: .*\[(kiln-[\w-]+)\]", built.stderr),
                         [name for example in examples for name in example.warnings], built.stderr)
        for index, example in enumerate(examples):
            if example.kind == Kind.RUN:
                with self.subTest(example.place):
                    self.check(index, example)

    def check(self, index: int, example: Example) -> None:
        trace = self.folder / f"{index}.json"
        # PoCL copies as a GPU would, so an example that forgets to fetch its results fails.
        settings = {"KILN_DEVICE": "opencl", "KILN_ZERO_COPY": "0", "KILN_TRACE": str(trace)}
        ran = self.execute("./examples", str(index), **settings | example.environment)
        self.assertEqual(ran.returncode, 0, ran.stderr)
        self.assertEqual(ran.stderr, "")
        self.assertEqual(as_if_alone(ran.stdout), example.output or "")

        events = json.loads(trace.read_text()) if trace.exists() else []
        host_devices = {"thread pool": "threads", "sequential": "sequential"}
        self.assertEqual({host_devices.get(event["args"]["device"].lower(), "opencl")
                          for event in events if event["cat"] == "kernel"}, example.devices)


class Refused(ExampleTest):
    def test_examples_give_the_diagnostics_that_they_name(self) -> None:
        # What Clang cannot read hides the unit's other diagnostics.
        examples = self.select(Kind.REFUSED)
        for is_unreadable in (False, True):
            self.folder = self.folder / "unit"
            self.folder.mkdir()
            self.check([each for each in examples if (each.heading == "kiln-unreadable") == is_unreadable],
                       is_unreadable)

    def check(self, examples: list[Example], has_clang_errors: bool) -> None:
        refused = self.execute(os.environ["KILN_TEST_TRANSLATE"], "--compiler", "g++",
                               write_unit(examples, self.folder).name, "--", "-fopenmp", *FLAGS)
        self.assertEqual(refused.returncode, 1, refused.stderr)

        found: list[set[tuple[int, str]]] = [set() for _ in examples]
        for error in re.findall(r"(?m)^(?:\S+ )?(?:fatal )?error: .*", refused.stderr):
            parts = re.fullmatch(r"(?:\./)?(\d+)/[^:]+:(\d+):\d+: error: .*\[(kiln-[\w-]+)\]", error)
            if parts is not None:
                found[int(parts[1])].add((int(parts[2]), parts[3]))
            elif not has_clang_errors:
                self.fail(f"not one of Kiln's diagnostics: {error}")

        # Without the lines of source that Clang quotes.
        messages = re.sub(r"(?m)^ *\d* \|.*\n", "", as_if_alone(refused.stderr))
        for example, errors in zip(examples, found):
            with self.subTest(example.place):
                self.assertEqual(errors, example.errors)
                self.assertIn(example.output or "", messages)
