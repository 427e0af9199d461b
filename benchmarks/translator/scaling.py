#!/usr/bin/env python3
"""Prints how kiln-translate's processor time and memory grow with kernels' size and number."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Kernels, and statements in each.
CASES = [(1, 1), (1, 100), (1, 1000), (1, 10000), (10, 100), (100, 100)]
STATEMENTS = [
    "total += in[i + {n}] * {n}.5f;",
    "if (total > in[{n}]) out[i + {n}] = std::min(total, scale);",
    "for (int k = 0; k < i; ++k) total = blend(total, in[k + {n}]);",
    "window[(i + {n}) % 8] = std::sqrt(total + window[{n} % 8]);",
]


def source(kernels: int, statements: int) -> str:
    lines = [
        "#include <kiln/kiln.hpp>\n#include <algorithm>\n#include <array>\n#include <cmath>\n#include <vector>",
        "static float blend(float a, float b) { return a < b ? (a + b) / 2 : a - b; }",
        "void run(const std::vector<float>& in, std::vector<float>& out, float scale) {",
    ]
    for kernel in range(kernels):
        lines.append("kiln::parallelFor(9, [&](int i) { float total = 0; std::array<float, 8> window{};")
        lines += [STATEMENTS[n % len(STATEMENTS)].format(n=n + kernel) for n in range(statements)]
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
    print("| kernels | statements in each | seconds | peak MB |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "kernels.cpp")
        for kernels, statements in CASES:
            file.write_text(source(kernels, statements))
            seconds, megabytes = measure(translator, file)
            print(f"| {kernels} | {statements:,} | {seconds:.1f} | {megabytes} |", flush=True)


if __name__ == "__main__":
    main()
