"""Compares an OpenMP program under OFFLOAD with the same program built without Kiln.

A comment in the source says what must become of the loop or call on the next line:

    // offloaded            a kernel, which must be seen to run
    // offloaded in 2D      the same, over a range of two dimensions
    // stays: TEXT          a remark that holds TEXT
"""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

SECONDS = 600
MARK = re.compile(r"^\s*// (?:offloaded(?: in (\d)D)?|stays: (.*))$")
REMARK = re.compile(r"(?m)^(?:\./)?(.+?):(\d+):\d+: remark: (?:offloaded|not offloaded: (.*))$")
LAUNCH = re.compile(r"(?m)^kiln: (?:ran|queued) '\w+ at (.+?):(\d+)' on (.*): range (\([\d, ]+\)|\d+),")
COPYING = {"KILN_DEVICE": "opencl", "KILN_ZERO_COPY": "0"}

Place = tuple[str, int]


@dataclass(frozen=True)
class Mark:
    reason: str | None
    dimensions: int | None
    is_call: bool = False


def read_marks(files: Sequence[Path]) -> dict[Place, Mark]:
    return {(file.name, number): Mark(found[2], int(found[1]) if found[1] else None, "(par" in line)
            for file in files for number, (above, line) in enumerate(pairwise(file.read_text().splitlines()), 2)
            if (found := MARK.match(above))}


def read_remarks(errors: str) -> dict[Place, str | None]:
    """Each place's reason to stay, or None."""
    return {(Path(found[1]).name, int(found[2])): found[3] for found in REMARK.finditer(errors)}


def run(program: Path, settings: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items()
                   if name == "KILN_CACHE_DIR" or not name.startswith(("KILN_", "OMP_"))}
    # Threads that spin would take minutes on a busy machine.
    environment |= {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive", "KILN_LOG": "debug", **settings}
    return subprocess.run([program], env=environment, capture_output=True, text=True, check=False, timeout=SECONDS)


def check_remarks(marks: Mapping[Place, Mark], remarks: Mapping[Place, str | None]) -> Iterator[str]:
    for place in sorted(marks.keys() | remarks.keys()):
        if place not in marks or place not in remarks:
            yield f"{place}: has no {'mark' if place in remarks else 'remark'}"
            continue
        wanted, given = marks[place].reason, remarks[place]
        if (wanted is None) != (given is None) or (wanted or "") not in (given or ""):
            yield f"{place}: expected {wanted or 'offloaded'!r}, got {given or 'offloaded'!r}"


def check_launches(marks: Mapping[Place, Mark], log: str, is_opencl: bool) -> Iterator[str]:
    seen: dict[Place, set[int]] = {}
    for found in LAUNCH.finditer(log):
        if (found[3] != "thread pool") == is_opencl:
            seen.setdefault((found[1], int(found[2])), set()).add(found[4].count(",") + 1)
    for place, mark in sorted(marks.items()):
        if mark.reason is None and place not in seen:
            yield f"{place}: no kernel ran"
        elif mark.dimensions and seen[place] != {mark.dimensions}:
            yield f"{place}: ran in {seen[place]} dimensions, not {mark.dimensions}"


def check_runs(plain: Path, offloaded: Path, marks: Mapping[Place, Mark],
               device: Mapping[str, str] = COPYING) -> Iterator[str]:
    always = {"KILN_OFFLOAD": "always"}
    # Each run's settings, and whether its kernels must run: all, none, or whichever are chosen.
    runs: list[tuple[dict[str, str], bool | None]] = [
        ({**always, "KILN_DEVICE": "threads"}, True), ({**always, **device}, True), ({}, None),
        ({**always, "OMP_NUM_THREADS": "1"}, False), ({"KILN_OFFLOAD": "off"}, False)]
    for settings, launches in runs:
        expected, result = run(plain, settings), run(offloaded, settings)
        problems = [f"expected {left!r}, got {right!r}"
                    for left, right in zip(expected.stdout.splitlines(), result.stdout.splitlines()) if left != right]
        if not expected.stdout or expected.returncode != 0:
            problems.append(f"without Kiln, the status is {expected.returncode}: {expected.stderr}")
        if result.returncode != 0 or (not problems and result.stdout != expected.stdout):
            problems.append(f"the status is {result.returncode}: {result.stdout[-300:]}{result.stderr[-1000:]}")
        if launches:
            problems += check_launches(marks, result.stderr, settings["KILN_DEVICE"] != "threads")
        elif launches is False:
            ran = {(found[1], int(found[2])) for found in LAUNCH.finditer(result.stderr)}
            problems += [f"{place}: a kernel ran" for place in sorted(ran & marks.keys())
                         if not (marks[place].is_call and "OMP_NUM_THREADS" in settings)]
        yield from (f"{settings}: {problem}" for problem in problems)
