#!/usr/bin/env python3
"""Prints the suite's results as Markdown, and draws them, from its --benchmark_out file."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from chart import draw
from results import Case, Results, read_results

ABSENT = "–"


def duration(microseconds: float | None) -> str:
    if microseconds is None:
        return ABSENT
    value, unit = (microseconds, "µs") if microseconds < 999.5 else (microseconds / 1000, "ms")
    return f"{value:.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f} {unit}"


def ratio(value: float | None) -> str:
    return ABSENT if value is None else f"{value:.2f}"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first two columns are text, and the rest figures."""
    rule = ["---"] * 2 + ["---:"] * (len(headings) - 2)
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *rows))


def tuning(case: Case) -> str:
    return f"{case.tuning_launches:,} in {case.tuning_s:.1f} s{', unfinished' if case.unfinished else ''}"


def case_table(cases: Sequence[Case]) -> str:
    headings = ("kernel", "size", "CUDA", "Kiln, first launch", "Kiln, tuned", "speed, first",
                "speed, tuned", "merged", "group", "first build", "tuning launches")
    return table(headings, [
        (case.title, case.size, duration(case.cuda_us), duration(case.first_us), duration(case.kiln_us),
         ratio(case.first_speed), ratio(case.speed), case.merged, case.group or ABSENT,
         duration(case.build_ms * 1000), tuning(case))
        for case in cases])


def summary(cases: Sequence[Case]) -> str:
    first = [case.first_speed for case in cases if case.first_speed is not None]
    tuned = [(case.speed, case) for case in cases if case.speed is not None]
    if not tuned:
        return "There was no CUDA device to compare with."
    least, slowest = min(tuned, key=lambda pair: pair[0])
    best = max(tuned, key=lambda pair: pair[0])[1]
    others = [speed for speed, case in tuned if case.kernel != best.kernel]
    without = f" Without {best.title}, which gains most, the tuned mean is {geometric_mean(others):.2f}." if others else ""
    return (f"The geometric mean of the {len(tuned)} speeds is **{geometric_mean(speed for speed, _ in tuned):.2f}** "
            f"tuned, and {geometric_mean(first):.2f} on the first launch. The least is {least:.2f} tuned "
            f"({slowest.title}, {slowest.size}), and {min(first):.2f} on the first launch.{without}")


def cublas_section(cases: Sequence[Case]) -> list[str]:
    multiplies = [case for case in cases if case.kernel == "matrix_multiply" and case.cuda_us is not None]
    rows = [(case.title, case.size, f"{2 * case.n**3 / case.kiln_us / 1e6:.1f}",
             f"{2 * case.n**3 / case.cublas_us / 1e6:.1f}", ratio(case.cublas_us / case.kiln_us))
            for case in multiplies if case.cublas_us is not None]
    if not rows:
        return ["cuBLAS was not installed, so it is left out."] if multiplies else []
    return ["### Beside cuBLAS SGEMM in plain FP32",
            table(("kernel", "size", "Kiln, TFLOP/s", "cuBLAS, TFLOP/s", "speed"), rows)]


def bandwidth_section(cases: Sequence[Case]) -> list[str]:
    rows = [(case.title, case.size, duration(case.memcpy_us), f"{case.memcpy_us / case.cuda_us:.0%}",
             f"{case.memcpy_us / case.kiln_us:.0%}")
            for case in cases if case.memcpy_us is not None and case.cuda_us is not None]
    if not rows:
        return []
    return ["### Share of copy bandwidth",
            "The copy is a `cudaMemcpy` within the GPU that reads and writes as many bytes as the kernel.",
            table(("kernel", "size", "copy", "CUDA", "Kiln"), rows)]


def openmp_section(cases: Sequence[Case]) -> list[str]:
    speeds = [(case.openmp_us / case.kiln_us, case) for case in cases if case.openmp_us is not None]
    rows = [(case.title, case.size, duration(case.openmp_us), duration(case.kiln_us), ratio(speed),
             case.simd or ABSENT)
            for speed, case in speeds]
    least, slowest = min(speeds, key=lambda pair: pair[0])
    return [table(("kernel", "size", "OpenMP", "Kiln", "speed", "lanes"), rows),
            f"The geometric mean of the {len(speeds)} speeds is **{geometric_mean(speed for speed, _ in speeds):.2f}**. "
            f"The least is {least:.2f} ({slowest.title}, {slowest.size})."]


def markdown(results: Results) -> str:
    parts = [f"{results.device}."]
    for heading, cases in results.groups():
        is_on_pool = cases[0].openmp_us is not None
        parts += [f"### {heading}", *(openmp_section(cases) if is_on_pool else [case_table(cases), summary(cases)])]
    parts += cublas_section(results.cases) + bandwidth_section(results.cases)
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
