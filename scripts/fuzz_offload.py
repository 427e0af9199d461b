#!/usr/bin/env python3
"""Checks that random OpenMP loops print the same under OFFLOAD as without Kiln, and that they are offloaded."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import offload_check
import random_openmp
from seed_batches import ROOT, batches, read_options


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
    options = read_options(__doc__, "as for KILN_DEVICE; by default OpenCL, with copies")
    failed = 0
    for seeds, folder in batches(options):
        if found := problems(seeds, folder, options):
            failed += 1
            print(f"seeds {seeds[0]} to {seeds[-1]}:", *found, sep="\n  ", flush=True)
    print(f"{options.count} seeds; {failed} programs failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
