"""What the tests of each way to get Kiln have in common."""

import os
import re
import shlex
import shutil
from pathlib import Path

from workspace import HERE, WorkspaceTest

SOURCE = HERE.parent.parent
BUILD = Path(os.environ["KILN_TEST_BUILD"])
# For a project that builds Kiln again.
CONFIGURE = f"cmake -C {shlex.quote(str(BUILD / 'tests/integration/reuse.cmake'))}"


def one_line(message: str) -> str:
    """CMake wraps its messages."""
    return " ".join(message.split())


class RouteTest(WorkspaceTest):
    @classmethod
    def use_project(cls, name: str) -> None:
        shutil.copy(HERE / name / "CMakeLists.txt", cls.shell.path)

    def assert_runs_on_opencl(self, program: str, kiln: str) -> None:
        """`program` is made from multiples.cpp, and must load the library in the folder `kiln`."""
        self.assertEqual(self.shell.run(f"KILN_DEVICE=opencl {program}").out, "3 6 9 12 on opencl\n")
        [library] = re.findall(r"libkiln\S* => (.*) \(", self.shell.run(f"ldd {program}").out)
        self.assertIn((self.shell.path / kiln).resolve(), Path(library).resolve().parents)
