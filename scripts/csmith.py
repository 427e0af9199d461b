#!/usr/bin/env python3
"""Differential testing: runs random Csmith programs on the host and as translated code.

Each program is wrapped in a struct, so that its globals become members and its functions methods.
A kernel makes one, runs it, and gives a checksum of the members, which must equal the host's.
KILN_DEVICE picks the device. The thread pool runs each program in every instruction set that the
machine has, and then an item at a time under KILN_CHECK=1.
Programs that the host does not finish quickly are skipped.
"""

import argparse
import concurrent.futures
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOST_SECONDS = 0.5
DEVICE_SECONDS = 300
IS_POOL = os.environ.get("KILN_DEVICE") == "threads"
DECLINED = 2


def wrap(seed: int, program: str) -> str:
    """Csmith's output as `csmith<N>::Program`."""
    sections = re.fullmatch(
        r".*?/\* --- Struct/Union Declarations --- \*/(?P<types>.*?)"
        r"/\* --- GLOBAL VARIABLES --- \*/(?P<globals>.*?)"
        r"/\* --- FORWARD DECLARATIONS --- \*/.*?"
        r"/\* --- FUNCTIONS --- \*/(?P<functions>.*?)"
        r"int main \(void\)\s*\{(?P<main>.*?)platform_main_end.*",
        program.replace("NULL", "nullptr"),
        re.DOTALL,
    )
    if sections is None:
        raise ValueError(f"Csmith's output for seed {seed} does not have the expected sections")
    members = re.sub(r"^static ", "", sections["globals"] + sections["functions"], flags=re.MULTILINE)
    main = re.sub(r"platform_main_begin\(\);|crc32_gentab\(\);|if \(print_hash_value\) printf.*", "", sections["main"])
    numbers = re.findall(r"^static u?int\d+_t (g_\d+) =", sections["globals"], flags=re.MULTILINE)
    vary = "".join(f" {name} ^= item * {2 * place + 1};" for place, name in enumerate(numbers))
    return (
        f"namespace csmith{seed} {{\n{sections['types']}\nstruct Program : Checksum {{\n{members}\n"
        f"void vary(int item) {{{vary} }}\nvoid main() {{{main}}}\n}};\n}}\n"
    )


def build(seeds: list[int], options: argparse.Namespace) -> tuple[Path, str]:
    """One executable for several seeds, and the errors if it could not be built."""
    directory: Path = options.directory
    for seed in seeds:
        generated = subprocess.run(
            ["csmith", "--lang-cpp", "--no-volatiles", "--no-argc", "--max-funcs", str(options.functions),
             "--seed", str(seed)],
            cwd=directory, check=True, capture_output=True, text=True,
        )
        (directory / f"seed{seed}.hpp").write_text(wrap(seed, generated.stdout))
    executable = directory / f"seeds-{seeds[0]}-{seeds[-1]}"
    table = ", ".join(f'{{"{seed}", compare<csmith{seed}::Program>}}' for seed in seeds)
    executable.with_suffix(".cpp").write_text(
        '#include "harness.hpp"\n#include <csmith.h>\n'
        + "".join(f'#include "seed{seed}.hpp"\n' for seed in seeds)
        + f"int main(int argc, char** argv) {{ return runSeed({{argv + 1, argv + argc}}, {{{table}}}); }}\n"
    )
    library = options.build / "runtime"
    compiled = subprocess.run(
        [options.build / "translator/kiln-launch", options.compiler, "-std=c++20", "-w", "-Wno-narrowing", "-s",
         f"-DKILN_SIMD={int(IS_POOL)}",
         f"-I{ROOT}/runtime/include", f"-I{ROOT}/tests/csmith", "-isystem", "/usr/include/csmith",
         executable.with_suffix(".cpp"), "-o", executable, f"-L{library}", f"-Wl,-rpath,{library}", "-lkiln"],
        check=False, capture_output=True, text=True,
    )
    return executable, compiled.stderr if compiled.returncode != 0 else ""


def run_once(executable: Path, seed: int, settings: dict[str, str]) -> str:
    try:
        result = subprocess.run([executable, str(seed)], env=os.environ | settings, check=False, capture_output=True,
                                text=True, timeout=DEVICE_SECONDS)
        if result.returncode in (0, DECLINED):
            return "passed" if result.returncode == 0 else "declined"
        problem = f"status {result.returncode}: {result.stdout}{result.stderr[-2000:]}"
    except subprocess.TimeoutExpired:
        problem = f"no result in {DEVICE_SECONDS} seconds"
    print(f"seed {seed}: {problem}", flush=True)
    return "failed"


def run(executable: Path, seed: int) -> str:
    """The seed's verdict: passed, skipped, failed, or declined if it is too long or tangled for lanes."""
    try:
        subprocess.run([executable, str(seed), "host"], check=True, timeout=HOST_SECONDS)
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        return "skipped"
    if IS_POOL and (verdict := run_once(executable, seed, {"KILN_CHECK": "1"})) != "passed":
        return verdict
    return run_once(executable, seed, {})


def check(seeds: list[int], options: argparse.Namespace) -> Counter[str]:
    executable = options.directory / f"seeds-{seeds[0]}-{seeds[-1]}"
    if options.step != "run":
        executable, errors = build(seeds, options)
        if errors:
            print(f"seeds {seeds[0]} to {seeds[-1]} did not build:\n{errors[:4000]}", flush=True)
            return Counter(failed=len(seeds))
    if options.step == "build":
        return Counter(built=len(seeds))
    return Counter(run(executable, seed) for seed in seeds)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int, help="how many seeds")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Kiln's build directory")
    parser.add_argument("--compiler", default="g++", help="the host compiler")
    parser.add_argument("--functions", type=int, default=10, help="the most in a program")
    parser.add_argument("--batch", type=int, default=10, help="seeds in each executable")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="batches at a time")
    parser.add_argument("--directory", type=Path, help="keep the programs here")
    parser.add_argument("--step", choices=["build", "run"], help="do only this, to run on another machine")
    options = parser.parse_args()
    if min(options.count, options.functions, options.batch, options.jobs) < 1:
        parser.error("count, --functions, --batch and --jobs must be at least 1")
    if options.step and not options.directory:
        parser.error("--step needs --directory")
    options.build = options.build.resolve()
    if options.step != "run" and not (options.build / "translator/kiln-launch").exists():
        parser.error(f"{options.build} has no translator/kiln-launch; build Kiln there, or give --build")
    return options


def main() -> int:
    options = parse_options()
    seeds = list(range(options.first, options.first + options.count))
    batches = [seeds[start : start + options.batch] for start in range(0, len(seeds), options.batch)]
    with tempfile.TemporaryDirectory() as scratch, concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        options.directory = (options.directory or Path(scratch)).resolve()
        options.directory.mkdir(parents=True, exist_ok=True)
        totals = sum(pool.map(check, batches, itertools.repeat(options)), Counter[str]())
    print("csmith: " + ", ".join(f"{count} {verdict}" for verdict, count in sorted(totals.items())))
    return 0 if totals["failed"] == 0 and totals["passed"] + totals["built"] > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
