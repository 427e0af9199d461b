#!/usr/bin/env python3
"""Compiles each program in one of Kiln's caches for an Intel GPU and for an AMD one."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SECONDS = 1200


@dataclass(frozen=True)
class Program:
    entry: Path
    options: list[str]
    source: str


def read_programs(cache: Path) -> Iterator[Program]:
    """An entry's key is the device, the driver, the options and the source. Other entries are the tuner's."""
    for entry in sorted(cache.glob("*.kiln-program")):
        header, rest = entry.read_bytes().split(b"\n", 1)
        lines = rest[:int(header.split()[2])].decode().split("\n", 3)
        if lines[2].startswith("-cl-std="):
            yield Program(entry, lines[2].split(), lines[3])


def for_intel(program: Program, file: Path, root: Path) -> list[str]:
    # As runtime/src/opencl/traits.cpp decides for this version of the driver.
    has_loop = re.search(r"\b(?:for|while) \(|\bgoto ", program.source)
    options = [*program.options, *(["-cl-opt-disable"] if has_loop else [])]
    # Tiger Lake has no doubles.
    device = "skl" if "cl_khr_fp64" in program.source else "tgllp"
    return ["env", f"LD_LIBRARY_PATH={root}/usr/lib/x86_64-linux-gnu", f"{root}/usr/bin/ocloc", "compile",
            "-device", device, "-file", str(file), "-out_dir", str(file.parent), "-options", " ".join(options)]


def for_amd(program: Program, file: Path, root: Path) -> list[str]:
    # AMD's driver has OpenCL C 2.0, and no sub-group shuffles.
    options = [option.replace("CL3.0", "CL2.0") for option in program.options if option != "-DKILN_SUB_GROUPS"]
    return ["clang-19", "-x", "cl", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-O3", "-c", *options,
            f"--rocm-device-lib-path={root}/lib/amdgcn/bitcode", str(file), "-o", str(file.with_suffix(".o"))]


def failures_of(program: Program, ocloc: Path, rocm: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "program.cl")
        file.write_text(program.source, encoding="utf-8")
        commands = {"Intel": for_intel(program, file, ocloc), "AMD": for_amd(program, file, rocm)}
        results = {vendor: subprocess.run(command, capture_output=True, text=True, check=False, timeout=SECONDS)
                   for vendor, command in commands.items()}
    return [f"{program.entry}: {vendor}'s compiler ended with {result.returncode}\n{(result.stdout + result.stderr)[:1500]}"
            for vendor, result in results.items() if result.returncode != 0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--ocloc", type=Path, required=True, help="where Debian's intel-opencl-icd is unpacked")
    parser.add_argument("--rocm", type=Path, required=True, help="the prefix of rocm-device-libs")
    arguments = parser.parse_args()
    programs = list(read_programs(arguments.cache))
    if not programs:
        parser.error(f"{arguments.cache} holds no programs")
    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for failures in pool.map(lambda program: failures_of(program, arguments.ocloc, arguments.rocm), programs):
            failed += bool(failures)
            for failure in failures:
                print(failure, flush=True)
    print(f"{len(programs) - failed} of {len(programs)} programs compiled for both")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
