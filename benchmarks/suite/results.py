"""Reads the JSON that suite_benchmarks writes. measure.hpp describes its counters."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# For the kernels whose titles are not their names with spaces.
TITLES = {
    "matrix_vector": "matrix × vector",
    "stencil_2d": "2D stencil",
    "stencil_3d": "3D stencil",
    "convolution": "7×7 convolution",
    "n_body": "n-body",
    "mandelbrot": "Mandelbrot",
    "black_scholes": "Black-Scholes",
    "sparse_matrix_vector": "sparse matrix × vector",
    "life": "Game of Life",
    "padded_convolution": "5×5 padded convolution",
    "gemm_in_memory": "gemm summed in memory",
    "double_a_bt": "A·Bᵀ in double",
    "rgb_to_grey": "RGB to grey",
    "fir": "65-tap FIR",
    "k_means": "k-means assignment",
}
SQUARES_LAUNCHED_IN_1D = {"matrix_vector", "life"}
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Case:
    kernel: str
    is_extra: bool
    n: int
    dims: int
    merged: str
    group: str
    first_us: float
    kiln_us: float
    build_ms: float
    tuning_launches: int
    tuning_s: float
    unfinished: bool
    cuda_us: float | None
    cublas_us: float | None
    memcpy_us: float | None
    openmp_us: float | None
    simd: str

    @property
    def title(self) -> str:
        return TITLES.get(self.kernel, self.kernel.replace("_", " "))

    @property
    def size(self) -> str:
        if self.dims > 1:
            return f"{self.n}{str(self.dims).translate(SUPERSCRIPTS)}"
        if self.n.bit_count() == 1:
            return f"2{str(self.n.bit_length() - 1).translate(SUPERSCRIPTS)}"
        return f"{self.n:,}"

    @property
    def speed(self) -> float | None:
        return None if self.cuda_us is None else self.cuda_us / self.kiln_us

    @property
    def first_speed(self) -> float | None:
        return None if self.cuda_us is None else self.cuda_us / self.first_us


@dataclass(frozen=True)
class Results:
    device: str
    cases: list[Case]
    failures: list[str]

    def groups(self) -> list[tuple[str, list[Case]]]:
        """The headings and cases of the groups that have any."""
        groups = [(heading, [case for case in self.cases if case.is_extra == is_extra])
                  for heading, is_extra in (("Main kernels", False), ("Extra kernels", True))]
        return [(heading, cases) for heading, cases in groups if cases]


def parse_case(name: str, run: dict[str, Any]) -> Case:
    label = dict(word.split("=") for word in run["label"].split())
    kernel = name.split("/")[-2]
    return Case(
        kernel=kernel,
        is_extra=name.startswith("extra/"),
        n=int(label["n"]),
        dims=2 if kernel in SQUARES_LAUNCHED_IN_1D else len(label["range"].split("x")),
        merged=label["merged"].replace("x", "×"),
        group=label.get("group", "").replace("x", "×"),
        first_us=run["first_us"],
        kiln_us=run["kiln_us"],
        build_ms=run["build_ms"],
        tuning_launches=int(run["tuning_launches"]),
        tuning_s=run["tuning_s"],
        unfinished=bool(run["unfinished"]),
        cuda_us=run.get("cuda_us"),
        cublas_us=run.get("cublas_us"),
        memcpy_us=run.get("memcpy_us"),
        openmp_us=run.get("openmp_us"),
        simd=label.get("simd", ""))


def combine(name: str, repetitions: list[dict[str, Any]]) -> Case | str:
    """The median of each side's times, or else the first error. Only the first repetition has a first launch."""
    for run in repetitions:
        if run.get("error_occurred", False):
            return f"{name}: {run['error_message']}"
    medians = {counter: statistics.median(run[counter] for run in repetitions)
               for counter in repetitions[0] if counter.endswith("_us") and counter != "first_us"}
    return parse_case(name, repetitions[0] | medians)


def read_results(files: Sequence[Path]) -> Results:
    """Raises ValueError unless the files are the suite's, and from one device."""
    devices: set[str] = set()
    outcomes: dict[str, Case | str] = {}
    for file in files:
        try:
            content = json.loads(file.read_text(encoding="utf-8"))
            devices.add(content["context"]["device"])
            runs: dict[str, list[dict[str, Any]]] = {}
            for run in content["benchmarks"]:
                if run["run_type"] == "iteration":
                    runs.setdefault(run["name"].partition("/iterations:")[0], []).append(run)
            outcomes |= {name: combine(name, repetitions) for name, repetitions in runs.items()}
        except (LookupError, TypeError, ValueError) as error:
            raise ValueError(f"{file} is not the suite's JSON ({error!r})") from error
    if len(devices) != 1:
        raise ValueError(f"the files are from different devices: {'; '.join(sorted(devices))}")
    return Results(devices.pop(),
                   [outcome for outcome in outcomes.values() if isinstance(outcome, Case)],
                   [outcome for outcome in outcomes.values() if isinstance(outcome, str)])
