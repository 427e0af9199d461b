#!/usr/bin/env python3
"""Prints how kiln-translate's processor time and memory grow with kernels' size and number."""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STATEMENTS = {
    "straight-line": "total += in[i + {n}] * {n}.5f;",
    "branches": "if (total > in[{n}]) out[i + {n}] = std::min(total, scale);",
    "loops": "for (int k = 0; k < i; ++k) total = blend(total, in[k + {n}]);",
    "calls": "window[(i + {n}) % 8] = std::sqrt(total + window[{n} % 8]);",
}
MIXED = "mixed"


@dataclass(frozen=True)
class Case:
    kind: str  # A key of STATEMENTS, or MIXED for each in turn.
    kernels: int
    statements: int  # In each kernel.


CASES = [
    *(Case(MIXED, 1, statements) for statements in (1, 1000, 10000)),
    # 10,000 branches or loops are past the limit on a kernel's size.
    *(Case(kind, 1, statements) for kind in STATEMENTS for statements in (500, 5000)),
    *(Case(MIXED, kernels, 100) for kernels in (10, 100)),
]


def source(case: Case) -> str:
    patterns = list(STATEMENTS.values()) if case.kind == MIXED else [STATEMENTS[case.kind]]
    lines = [
        "#include <kiln/kiln.hpp>\n#include <algorithm>\n#include <array>\n#include <cmath>\n#include <vector>",
        "static float blend(float a, float b) { return a < b ? (a + b) / 2 : a - b; }",
        "void run(const std::vector<float>& in, std::vector<float>& out, float scale) {",
    ]
    for kernel in range(case.kernels):
        lines.append("kiln::parallelFor(9, [&](int i) { float total = 0; std::array<float, 8> window{};")
        lines += [patterns[n % len(patterns)].format(n=n + kernel) for n in range(case.statements)]
        lines.append("out[i] = total + window[0]; });")
    return "\n".join([*lines, "}\n"])


def measure(translator: Path, file: Path) -> tuple[float, int]:
    """Seconds of processor time, and peak megabytes."""
    with subprocess.Popen([translator, file, "--"], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{translator} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build-dev", help="Kiln's build directory")
    translator = parser.parse_args().build / "translator/kiln-translate"
    if not translator.exists():
        parser.error(f"there is no {translator}; build Kiln, or give --build")
    print("| statements | kernels | in each | seconds | peak MB |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "kernels.cpp")
        for case in CASES:
            file.write_text(source(case))
            seconds, megabytes = measure(translator, file)
            print(f"| {case.kind} | {case.kernels} | {case.statements:,} | {seconds:.1f} | {megabytes} |", flush=True)


if __name__ == "__main__":
    main()
