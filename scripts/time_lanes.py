#!/usr/bin/env python3
"""Times random kernels on the thread pool, as Kiln chooses to run them and with KILN_SIMD=off.

Build the `time_cases` target first. Each kernel has 15,000 to 32,000 items, and is built by g++ at -O2.
A speed above 1 means that Kiln's choice is the faster.
"""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

import random_kernels

ROOT = Path(__file__).resolve().parent.parent
OBJECTS = "tests/merging/CMakeFiles/time_cases.dir"
BATCH = 50
LISTED = 10


def measure(seeds: range, build: Path) -> dict[str, float]:
    library = build / "runtime"
    with tempfile.TemporaryDirectory() as scratch:
        executable = Path(scratch) / "cases"
        executable.with_suffix(".cpp").write_text(random_kernels.cases(seeds, random_kernels.LARGE))
        subprocess.run(
            [build / "translator/kiln-launch", "g++", "-std=c++20", "-O2", "-w", f"-I{ROOT}/runtime/include",
             f"-I{ROOT}/tests/merging", executable.with_suffix(".cpp"), "-o", executable,
             *(build / OBJECTS).glob("*.o"), f"-L{library}", f"-Wl,-rpath,{library}", "-lkiln"],
            check=True,
        )
        output = subprocess.run([executable], check=True, text=True, stdout=subprocess.PIPE).stdout
    return {name: float(speed) for name, speed in map(str.split, output.splitlines())}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many seeds")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Kiln's build directory")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("count must be at least 1")
    options.build = options.build.resolve()
    if not any((options.build / OBJECTS).glob("*.o")):
        parser.error(f"{options.build} lacks the target time_cases; build it there, or give --build")
    return options


def main() -> None:
    options = parse_options()
    seeds = range(options.first, options.first + options.count)
    speeds: dict[str, float] = {}
    for start in range(0, len(seeds), BATCH):
        speeds |= measure(seeds[start : start + BATCH], options.build)
    for name in sorted(speeds, key=speeds.__getitem__)[:LISTED]:
        print(f"{name}: {speeds[name]:.2f}")
    print(f"{len(speeds)} kernels: median {statistics.median(speeds.values()):.2f}, "
          f"{sum(speed < 0.9 for speed in speeds.values())} below 0.9")


if __name__ == "__main__":
    main()
