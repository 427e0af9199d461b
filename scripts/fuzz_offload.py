#!/usr/bin/env python3
"""Checks that random OpenMP loops print the same under OFFLOAD as without Kiln, and that they are offloaded."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import offload_check
import random_openmp

ROOT = Path(__file__).resolve().parent.parent


def problems(seeds: range, folder: Path, options: argparse.Namespace) -> list[str]:
    source = folder / "random.cpp"
    source.write_text(random_openmp.program(seeds))
    library = options.build / "runtime"
    common = [options.compiler, "-std=c++20", "-O2", "-w", "-fopenmp", source.name]
    subprocess.run([*common, "-o", "plain"], cwd=folder, check=True)
    built = subprocess.run(
        [options.build / "translator/kiln-launch", *common, "-o", "offloaded", "-DKILN_REMARKS",
         "-DKILN_DETAIL_MANAGED", "-DKILN_DETAIL_OFFLOAD", f"-I{ROOT}/runtime/include", f"-L{library}",
         f"-L{library}/managed", f"-Wl,-rpath,{library}",
         "-Wl,--undefined=kilnManagedHeap,--export-dynamic-symbol=kilnManagedHeap", "-lkiln-managed", "-lkiln", "-ldl"],
        cwd=folder, check=True, stderr=subprocess.PIPE, text=True)

    lines = source.read_text().splitlines()
    remarks = offload_check.read_remarks(built.stderr)
    loops = {(source.name, number): line for number, line in enumerate(lines, 1) if re.match(r"#pragma omp .*for\b", line)}
    found = [f"{place}: {remarks.get(place, 'no remark')}" for place in loops if remarks.get(place, "") is not None]
    marks = {place: offload_check.Mark(None, None) for place, line in loops.items()
             if remarks.get(place, "") is None and "b.empty()" not in line and "num_threads" not in line}
    device = {"KILN_DEVICE": options.device} if options.device else offload_check.COPYING
    return [*found, *offload_check.check_runs(folder / "plain", folder / "offloaded", marks, device)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--batch", type=int, default=10, help="seeds in one program")
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), default=ROOT / "build-dev")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--device", help="as for KILN_DEVICE; by default OpenCL, with copies")
    parser.add_argument("--keep", type=Path, help="a folder to leave the last program in")
    options = parser.parse_args()

    seeds = range(options.first, options.first + options.count)
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for start in range(0, len(seeds), options.batch):
            batch = seeds[start:start + options.batch]
            if found := problems(batch, folder.resolve(), options):
                failed += 1
                print(f"seeds {batch[0]} to {batch[-1]}:", *found, sep="\n  ", flush=True)
    print(f"{len(seeds)} seeds; {failed} programs failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
