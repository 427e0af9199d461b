#!/usr/bin/env python3
"""Prints what kiln-launch adds to the plain -O2 compile of units with and without kernels."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WITH_KERNELS = ["samples/squares.cpp", "samples/vector_add.cpp", "samples/nbody.cpp", "samples/matrix_multiply.cpp",
                "samples/map_reduce.cpp", "samples/path_tracer.cpp"]
WITHOUT_KILN = {
    "`<cstdio>` alone": "#include <cstdio>\nint main() { std::puts(\"\"); }\n",
    "containers and streams": "#include <iostream>\n#include <map>\n#include <vector>\n"
                              "int main() { std::map<int, std::vector<int>> m; std::cout << m[1].size(); }\n",
    "GoogleTest": "#include <gtest/gtest.h>\nTEST(Sum, Adds) { EXPECT_EQ(1 + 1, 2); }\n",
    "Eigen": "#include <eigen3/Eigen/Dense>\nfloat det(const Eigen::Matrix4f& m) { return m.determinant(); }\n",
}


@dataclass(frozen=True)
class Cost:
    seconds: float  # Of processor time, in all the command's processes.
    megabytes: int  # The peak of the largest.


def measure(command: list[str]) -> Cost:
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)


def print_row(name: str, compile_command: list[str], launcher: Path, runs: int) -> None:
    """The two take turns, so that a busy machine slows both."""
    pairs = [(measure(compile_command), measure([str(launcher), *compile_command])) for _ in range(runs)]
    plain, launched = (statistics.median(pair[side].seconds for pair in pairs) for side in (0, 1))
    peak = max(pair[1].megabytes for pair in pairs)
    print(f"| {name} | {plain:.2f} | {launched:.2f} | {launched / plain:.2f} | {peak} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build-dev", help="Kiln's build directory")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    launcher = options.build / "translator/kiln-launch"
    if not launcher.exists():
        parser.error(f"there is no {launcher}; build Kiln, or give --build")
    stb_flags = subprocess.check_output(["pkg-config", "--cflags", "stb"], text=True).split()
    print("| unit | plain, s | through Kiln, s | ratio | peak MB |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        units = {f"`{name}`": ROOT / name for name in WITH_KERNELS}
        for index, (name, text) in enumerate(WITHOUT_KILN.items()):
            units[f"no Kiln: {name}"] = Path(scratch, f"{index}.cpp")
            units[f"no Kiln: {name}"].write_text(text)
        for name, source in units.items():
            command = [options.compiler, "-std=c++20", "-O2", f"-I{ROOT}/runtime/include", *stb_flags,
                       "-MD", "-c", str(source), "-o", f"{scratch}/unit.o"]
            print_row(name, command, launcher, options.runs)


if __name__ == "__main__":
    main()
