#!/usr/bin/env python3
"""Differential testing of merged items: runs random kernels through the harness in tests/merging.

Build the `merging` target first. Kernels run under Oclgrind, which checks each access and builds
programs quickly, unless --device names a real device. With `--device threads --ways 6`, they run in
SIMD lanes, twice for each instruction set.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import random_kernels
import random_tiled_kernels

ROOT = Path(__file__).resolve().parent.parent
SECONDS = 600
UNMERGED = re.compile(r"profile\.(?:mergedItems\[|instructionSet)")
COMPLAINT = re.compile(r"Invalid (read|write)|data race|OCLGRIND FATAL|Unaligned|cannot be merged as")


def build(seeds: range, options: argparse.Namespace) -> Path:
    executable: Path = options.directory / f"seeds-{seeds[0]}-{seeds[-1]}"
    executable.with_suffix(".cpp").write_text((random_tiled_kernels if options.tiled else random_kernels).cases(seeds))
    library = options.build / "runtime"
    subprocess.run(
        [options.build / "translator/kiln-launch", "g++", "-std=c++20", "-w", "-s", f"-I{ROOT}/runtime/include",
         f"-DKILN_SIMD={int(options.device == 'threads')}",
         f"-I{ROOT}/tests/merging", executable.with_suffix(".cpp"), "-o", executable,
         *(options.build / "tests/merging/CMakeFiles/merging.dir").glob("*.o"),
         f"-L{library}", f"-Wl,-rpath,{library}", "-lkiln", "-lgtest"],
        check=True,
    )
    return executable


def run(executable: Path, seed: int, options: argparse.Namespace) -> str:
    """The seed's verdict: passed, failed, or unmerged if it was only declined, or its shape was too large."""
    with tempfile.TemporaryDirectory() as cache:
        settings = {"KILN_DEVICE": options.device or "opencl", "KILN_ZERO_COPY": "0", "KILN_CACHE_DIR": cache,
                    "POCL_SIGFPE_HANDLER": "0",
                    "KILN_TEST_SEED": str(seed), "KILN_TEST_WAYS": str(options.ways)}
        command = [*([] if options.device else ["oclgrind", "--data-races", "--max-errors", "2"]),
                   str(executable), f"--gtest_filter=Random*.Seed{seed}", "--gtest_brief=1"]
        try:
            result = subprocess.run(command, env=os.environ | settings, check=False, text=True, timeout=SECONDS,
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            status, output = result.returncode, result.stdout
        except subprocess.TimeoutExpired:
            status, output = -1, f"no result in {SECONDS} seconds"
    if not COMPLAINT.search(output):
        if status == 0:
            return "passed"
        if status == 1 and output.count(": Failure") == len(UNMERGED.findall(output)) > 0:
            return "unmerged"
    print(f"seed {seed}: status {status}\n{output[:1000]}", flush=True)
    return "failed"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many seeds")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Kiln's build directory")
    parser.add_argument("--device", help="as for KILN_DEVICE")
    parser.add_argument("--tiled", action="store_true", help="kernels that suit staging, or that use groups")
    parser.add_argument("--ways", type=int, default=2, help="ways to run each kernel")
    parser.add_argument("--batch", type=int, default=20, help="seeds in each executable")
    parser.add_argument("--directory", type=Path, help="keep the programs here")
    options = parser.parse_args()
    if min(options.count, options.ways, options.batch) < 1:
        parser.error("count, --ways and --batch must be at least 1")
    options.build = options.build.resolve()
    if not (options.build / "tests/merging/merging").exists():
        parser.error(f"{options.build} has no tests/merging/merging; build it there, or give --build")
    return options


def main() -> int:
    options = parse_options()
    seeds = range(options.first, options.first + options.count)
    totals = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        options.directory = (options.directory or Path(scratch)).resolve()
        options.directory.mkdir(parents=True, exist_ok=True)
        for start in range(0, len(seeds), options.batch):
            batch = seeds[start : start + options.batch]
            executable = build(batch, options)
            totals.update(run(executable, seed, options) for seed in batch)
            print(f"to seed {batch[-1]}: " + ", ".join(f"{count} {verdict}" for verdict, count in sorted(totals.items())),
                  flush=True)
    return 0 if totals["failed"] == 0 and totals["passed"] > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
