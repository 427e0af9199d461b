#!/usr/bin/env python3
"""Runs clang-tidy on the C++ sources under the given paths, and on the headers they include.

Library headers would take nearly all of the time, so those of each target are precompiled once,
and tidy_scope.cpp keeps the checks out of them.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Flags = tuple[str, ...]

ROOT = Path(__file__).resolve().parent.parent
# Only libraries that no source configures by defining a macro first.
LIBRARY_INCLUDE = re.compile(r"^#include <(?:\w+|(?:llvm|clang|gtest|gmock)/.+)>", re.MULTILINE)
FEWEST_SOURCES_TO_PRECOMPILE = 3


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def list_sources(paths: list[Path]) -> list[Path]:
    listed = output_of("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others",
                       "--exclude-standard", "--", *(path.resolve() for path in paths))
    sources = (ROOT / name for name in listed.split("\0") if name.endswith(".cpp"))
    return [source for source in sources if source.exists()]


def members_of(unit: Path) -> list[Path]:
    """The sources that CMake put in a batch, or else the unit itself."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'^#include "(.+)"', unit.read_text(), re.MULTILINE)]


def read_flags(database: Path) -> dict[Path, Flags]:
    """The flags of each source, but for its output and the compiler's own warnings."""
    flags: dict[Path, Flags] = {}
    for entry in json.loads(database.read_text()):
        words = shlex.split(entry["command"])
        kept = tuple(word for word in words[1:words.index("-o")] if not word.startswith("-W"))
        for source in members_of(Path(entry["file"])):
            flags.setdefault(source.resolve(), kept)
    return flags


def precompile(flags: Flags, sources: list[Path], header: Path) -> Flags:
    """Returns the flags that use the result."""
    if len(sources) < FEWEST_SOURCES_TO_PRECOMPILE:
        return flags
    neighbours = {path for source in sources for path in source.parent.glob("*.hpp")}
    includes = {line for path in [*sources, *neighbours]
                for line in LIBRARY_INCLUDE.findall(path.read_text())}
    header.write_text("".join(f"{line}\n" for line in sorted(includes)))
    output_of("clang++-19", *flags, "-w", "-fpch-instantiate-templates", "-x", "c++-header", header,
              "-o", f"{header}.pch")
    return (*flags, "-include-pch", f"{header}.pch")


def build_plugin(llvm_flags: Flags, plugin: Path) -> None:
    output_of("ccache", "clang++-19", "-std=c++20", "-fPIC", *llvm_flags, "-c",
              ROOT / "scripts/tidy_scope.cpp", "-o", f"{plugin}.o")
    output_of("clang++-19", "-shared", f"{plugin}.o", "-o", plugin)


def check(source: Path, flags: Flags, plugin: Path) -> list[str]:
    """Returns the findings, each with its notes."""
    result = subprocess.run(
        ["clang-tidy-19", f"--load={plugin}", "--quiet", "--allow-no-checks", source, "--", *flags],
        capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return []
    findings = re.split(r"^(?=\S.*:\d+:\d+: error: )", result.stdout, flags=re.MULTILINE)
    return [finding for finding in findings if finding] or [f"{source}: {result.stderr}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-p", dest="build", type=Path, required=True,
                        help="a build folder with compile_commands.json")
    parser.add_argument("-j", dest="jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    arguments = parser.parse_args()
    database = arguments.build / "compile_commands.json"
    if not database.exists():
        parser.error(f"there is no {database}; configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    sources = list_sources(arguments.paths)
    if not sources:
        parser.error("there is no .cpp file under those paths")

    # After the system's folders, since libc++abi puts a cxxabi.h there.
    llvm_flags = ("-idirafter", output_of("llvm-config-19", "--includedir").strip())
    # For sources that tests and scripts compile themselves.
    usual_flags = ("-std=c++20", "-fopenmp", f"-I{ROOT}/runtime/include", "-isystem/usr/include/eigen3",
                   *llvm_flags)
    known_flags = read_flags(database)
    groups: dict[Flags, list[Path]] = defaultdict(list)
    for source in sources:
        groups[known_flags.get(source, usual_flags)].append(source)

    findings: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        plugin = Path(scratch, "tidy_scope.so")
        plugin_built = pool.submit(build_plugin, llvm_flags, plugin)
        headers = (Path(scratch, f"{index}.hpp") for index in range(len(groups)))
        fast_flags = list(pool.map(precompile, groups.keys(), groups.values(), headers))
        plugin_built.result()
        checks = [pool.submit(check, source, flags, plugin)
                  for flags, group in zip(fast_flags, groups.values()) for source in group]
        for done in checks:
            for finding in done.result():
                if finding not in findings:
                    findings.add(finding)
                    print(finding, end="", flush=True)
    print(f"clang-tidy: {len(findings)} findings in {len(sources)} sources")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
