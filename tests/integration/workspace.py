"""A user's shell: a folder of their own, with an installed Kiln on the path."""

import os
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ["KILN_TEST_PREFIX"])
KILN_CFLAGS = "$(pkg-config --cflags kiln)"
KILN_FLAGS = "$(pkg-config --cflags --libs kiln)"


@dataclass(frozen=True)
class Result:
    out: str
    err: str


class Workspace:
    """The folder's name has a space in it, and it starts as a copy of `template`."""

    def __init__(self, template: str) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="kiln test ")
        self.path = Path(self._folder.name)
        shutil.copytree(HERE / template, self.path, dirs_exist_ok=True)
        self._environment = {name: value for name, value in os.environ.items()
                             if not name.startswith("KILN_") or name == "KILN_CACHE_DIR"}
        self._environment["PATH"] = f"{PREFIX}/bin:{os.environ['PATH']}"
        self._environment["PKG_CONFIG_PATH"] = str(next(PREFIX.rglob("kiln.pc")).parent)

    def close(self) -> None:
        self._folder.cleanup()

    def run(self, command: str, status: int = 0) -> Result:
        """Fails the test unless the shell command exits with `status`."""
        done = subprocess.run(command, shell=True, cwd=self.path, env=self._environment,
                              capture_output=True, text=True, check=False)
        if done.returncode != status:
            raise AssertionError(f"`{command}` exited with {done.returncode}, not {status}:\n"
                                 f"{done.stdout}{done.stderr}")
        return Result(done.stdout, done.stderr)

    def write(self, name: str, text: str | bytes) -> None:
        """A text that starts with `#!` becomes a program."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        content = text.encode() if isinstance(text, str) else text
        file.write_bytes(content)
        if content.startswith(b"#!"):
            file.chmod(0o755)

    def replace(self, name: str, old: str, new: str) -> None:
        text = (self.path / name).read_text()
        if old not in text:
            raise AssertionError(f"{name} does not hold {old!r}")
        (self.path / name).write_text(text.replace(old, new))


class WorkspaceTest(unittest.TestCase):
    """The tests of a class share one workspace, since builds are slow."""

    template = "programs"
    shell: Workspace
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        cls.shell = Workspace(cls.template)
        cls.addClassCleanup(cls.shell.close)
