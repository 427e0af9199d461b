#!/usr/bin/env python3
"""Checks that translating a program's units changes nothing that the program prints.

Each batch of seeds makes one random program. It is built without the launcher, with it, and with it for one unit
alone, and linked in both orders. Translated kernels run under Oclgrind, unless --device names a real device.
"""

import argparse
import os
import random
import subprocess
import sys
from pathlib import Path

import random_units
from seed_batches import ROOT, batches, read_options

SECONDS = 600
OPTIMISATIONS = (["-O0"], ["-O2"], ["-O1", "-flto"])


def output_of(objects: list[Path], flags: list[str], device: str | None, options: argparse.Namespace) -> list[str]:
    """With no device, a kernel whose translated copy the linker has dropped runs on the thread pool."""
    library = options.build / "runtime"
    executable = objects[0].with_name("program")
    subprocess.run([options.compiler, *flags, *objects, "-o", executable, f"-L{library}", f"-Wl,-rpath,{library}", "-lkiln"],
                   check=True)
    settings = {name: value for name, value in os.environ.items() if name != "KILN_DEVICE"}
    settings |= {"KILN_ZERO_COPY": "0", "KILN_LOG": "off", "KILN_CACHE_DIR": str(executable.with_name("cache"))}
    if device:
        settings["KILN_DEVICE"] = device
    simulator = [] if options.device or device == "sequential" else ["oclgrind"]
    result = subprocess.run([*simulator, executable], env=settings, check=False, text=True, timeout=SECONDS,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return result.stdout.splitlines()


def failures(seeds: range, folder: Path, options: argparse.Namespace) -> set[int]:
    for name, text in random_units.program(seeds).items():
        (folder / name).write_text(text)
    chooser = random.Random(seeds[0])
    flags = chooser.choice(OPTIMISATIONS)

    def compile_unit(unit: int, *launcher: Path) -> Path:
        target = folder / f"unit{unit}{'.translated' if launcher else ''}.o"
        subprocess.run([*launcher, options.compiler, "-std=c++20", *flags, "-w", "-DKILN_SIMD=0", f"-I{ROOT}/runtime/include",
                        "-c", folder / f"unit{unit}.cpp", "-o", target], check=True)
        return target

    plain = [compile_unit(unit) for unit in range(random_units.UNITS)]
    translated = [compile_unit(unit, options.build / "translator/kiln-launch") for unit in range(random_units.UNITS_WITH_KILN)]
    expected = output_of(plain, flags, "sequential", options)
    if [line.split(":")[0] for line in expected] != [str(seed) for seed in seeds]:
        raise RuntimeError(f"the untranslated program printed {expected}")

    alone = chooser.randrange(len(translated))
    builds = {"all translated": (translated + plain[len(translated):], options.device or "opencl"),
              f"unit {alone} translated": ([*plain[:alone], translated[alone], *plain[alone + 1:]], None)}
    failed = set()
    for name, (objects, device) in builds.items():
        for order, ordered in (("forwards", objects), ("backwards", objects[::-1])):
            lines = output_of(ordered, flags, device, options)
            for seed, line in zip(seeds, expected):
                if line not in lines:
                    failed.add(seed)
                    got = next((each for each in lines if each.startswith(f"{seed}:")), "\n".join(lines[-3:]))
                    print(f"{name}, linked {order} with {' '.join(flags)}:\n  expected {line}\n  got      {got}", flush=True)
    return failed


def main() -> int:
    options = read_options(__doc__, "as for KILN_DEVICE")
    failed = sum(len(failures(seeds, folder, options)) for seeds, folder in batches(options))
    print(f"{options.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
