#!/usr/bin/env python3
"""Prints the suite's results as Markdown, and draws them, from its --benchmark_out file."""

import argparse
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean, median

from chart import draw
from results import FAST_MATH_PEERS, PEERS, Case, Results, read_results
from tables import ABSENT, duration, ratio, table

Speed = Callable[[Case], float | None]

GPU_SPEEDS: Mapping[str, Speed] = {"tuned": lambda case: case.speed, "untuned": lambda case: case.untuned_speed}
POOL_SPEEDS: Mapping[str, Speed] = {"OpenMP": lambda case: case.speed,
                                    "OpenMP with `-ffast-math`": lambda case: case.fast_math_speed}
HISTOGRAM_SIDES = {"cuda": "CUDA, atomics", "cub": "CUB", "openmp": "OpenMP, atomics",
                   "reduction": "OpenMP, array reduction"}


def time_of(case: Case, sides: Sequence[str]) -> str:
    side = case.fastest(sides)
    return ABSENT if side is None else duration(case.times_us[side])


def arrangement_of(case: Case, sides: Sequence[str]) -> str:
    side = case.fastest(sides)
    if side is None:
        return ABSENT
    names = {"cub": "CUB", "reduction": "array reduction"}
    return names.get(side, re.sub(r"(?<=\d)x(?=\d)", "×", case.arrangements[side]).replace(",", ", "))


def tuning(case: Case) -> str:
    return f"{case.tuning_launches:,} in {case.tuning_s:.1f} s{', unfinished' if case.unfinished else ''}"


def device_table(cases: Sequence[Case]) -> str:
    headings = ("kernel", "size", "CUDA", "its block", "Kiln", "merged", "speed", "speed, untuned", "first build",
                "tuning launches")
    return table(headings, [
        (case.title, case.size, time_of(case, PEERS), arrangement_of(case, PEERS), duration(case.kiln_us),
         arrangement_of(case, ["kiln"]), ratio(case.speed), ratio(case.untuned_speed),
         duration(case.build_ms * 1000), tuning(case))
        for case in cases])


def pool_table(cases: Sequence[Case]) -> str:
    headings = ("kernel", "size", "OpenMP", "its build", "`-ffast-math`", "Kiln", "speed", "speed over `-ffast-math`")
    return table(headings, [
        (case.title, case.size, time_of(case, PEERS), arrangement_of(case, PEERS),
         ABSENT if case.fast_math_speed is None else time_of(case, FAST_MATH_PEERS), duration(case.kiln_us),
         ratio(case.speed), ratio(case.fast_math_speed))
        for case in cases])


def summary(cases: Sequence[Case], speeds: Mapping[str, Speed]) -> list[str]:
    rows: list[Sequence[str]] = []
    for heading, speed_of in speeds.items():
        compared = [(speed, case) for case in cases if (speed := speed_of(case)) is not None]
        if not compared:
            continue
        values = [speed for speed, _ in compared]
        least, slowest = min(compared, key=lambda pair: pair[0])
        rows.append((heading, f"{sum(value < 1 for value in values)} of {len(values)}", f"**{median(values):.2f}**",
                     ratio(geometric_mean(values)), f"{least:.2f} ({slowest.title})", ratio(max(values))))
    if not rows:
        return ["No peer ran."]
    return [table(("speed", "cases lost", "median", "geometric mean", "least", "greatest"), rows)]


def histogram_section(cases: Sequence[Case]) -> list[str]:
    rows = [(title, case.size, duration(case.times_us[side]), ratio(case.speed_over(side)))
            for side, title in HISTOGRAM_SIDES.items()
            for case in cases if case.kernel == "histogram" and side in case.times_us]
    return ["### The histogram's peers", table(("peer", "size", "its time", "speed"), rows)] if rows else []


def cublas_section(cases: Sequence[Case]) -> list[str]:
    multiplies = [case for case in cases if case.kernel == "matrix_multiply" and "cuda" in case.times_us]
    rows = [(case.title, case.size, f"{2 * case.n**3 / case.kiln_us / 1e6:.1f}",
             f"{2 * case.n**3 / case.times_us['cublas'] / 1e6:.1f}", ratio(case.speed_over("cublas")))
            for case in multiplies if "cublas" in case.times_us]
    if not rows:
        return ["cuBLAS was not installed, so it is left out."] if multiplies else []
    return ["### Beside cuBLAS SGEMM in plain FP32",
            table(("kernel", "size", "Kiln, TFLOP/s", "cuBLAS, TFLOP/s", "speed"), rows)]


def bandwidth_section(cases: Sequence[Case]) -> list[str]:
    rows = [(case.title, case.size, duration(case.times_us["memcpy"]),
             *(f"{case.times_us['memcpy'] / case.times_us[side]:.0%}" for side in ("cuda", "kiln")))
            for case in cases if "memcpy" in case.times_us]
    if not rows:
        return []
    return ["### Share of copy bandwidth",
            "The copy is a `cudaMemcpy` within the GPU that reads and writes as many bytes as the kernel.",
            table(("kernel", "size", "copy", "CUDA", "Kiln"), rows)]


def markdown(results: Results) -> str:
    is_on_pool = any("openmp" in case.times_us for case in results.cases)
    parts = [f"{results.device}.", *summary(results.cases, POOL_SPEEDS if is_on_pool else GPU_SPEEDS)]
    for heading, cases in results.groups():
        parts += [f"### {heading}", pool_table(cases) if is_on_pool else device_table(cases)]
    parts += histogram_section(results.cases) + cublas_section(results.cases) + bandwidth_section(results.cases)
    if results.failures:
        parts += ["### Failures", "\n".join(f"- {failure}" for failure in results.failures)]
    return "\n\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path,
                        help="the suite's JSON; a case in a later file replaces the same in an earlier")
    parser.add_argument("--svg", type=Path, help="where to write a bar chart of the speeds")
    arguments = parser.parse_args()
    try:
        results = read_results(arguments.files)
        print(markdown(results))
        if arguments.svg is not None:
            if chart := draw(results):
                arguments.svg.write_text(chart, encoding="utf-8")
            else:
                print("There are no speeds, so there is no chart.", file=sys.stderr)
    except (OSError, ValueError) as error:
        sys.exit(f"{parser.prog}: {error}")
    if results.failures:
        sys.exit(1)


if __name__ == "__main__":
    main()
