"""Reads the JSON that suite_benchmarks writes. measure.hpp describes its counters."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

# For the kernels whose titles are not their names with spaces.
TITLES = {
    "matrix_vector": "matrix × vector",
    "vector_matrix": "vector × matrix",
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
    "tiled_multiply": "hand-tiled multiply",
    "rgb_to_grey": "RGB to grey",
    "fir": "65-tap FIR",
    "k_means": "k-means assignment",
}
SQUARES_LAUNCHED_IN_1D = {"matrix_vector", "vector_matrix", "life"}
# Those that Kiln's speed is measured against, the fastest of them where a case has several. Only the
# histogram has CUB or a reduction, and its plain source is no fair peer, as it contends for atomics.
PEERS = ("cuda", "cub", "openmp", "reduction")
FAST_MATH_PEERS = ("fast_math", "reduction")
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Case:
    name: str
    n: int
    dims: int
    untuned_us: float
    build_ms: float
    tuning_launches: int
    tuning_s: float
    unfinished: bool
    # Both by the name of the side, such as "kiln" or "cuda".
    times_us: Mapping[str, float]
    arrangements: Mapping[str, str]

    @property
    def kernel(self) -> str:
        return kernel_of(self.name)

    @property
    def is_extra(self) -> bool:
        return self.name.startswith("extra/")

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
    def kiln_us(self) -> float:
        return self.times_us["kiln"]

    def fastest(self, sides: Sequence[str]) -> str | None:
        """None if no such side ran."""
        return min((side for side in sides if side in self.times_us), key=self.times_us.__getitem__, default=None)

    def speed_over(self, *sides: str) -> float | None:
        side = self.fastest(sides)
        return None if side is None else self.times_us[side] / self.kiln_us

    @property
    def speed(self) -> float | None:
        return self.speed_over(*PEERS)

    @property
    def untuned_speed(self) -> float | None:
        return None if self.speed is None else self.speed * self.kiln_us / self.untuned_us

    @property
    def fast_math_speed(self) -> float | None:
        return self.speed_over(*FAST_MATH_PEERS) if "fast_math" in self.times_us else None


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


def kernel_of(name: str) -> str:
    return name.split("/")[-2]


def label_of(run: dict[str, Any]) -> dict[str, str]:
    return dict(word.split("=") for word in run["label"].split())


def parse_case(name: str, repetitions: list[dict[str, Any]]) -> Case:
    """Each side is taken from the repetition with its median time. Only the first of them builds and tunes."""
    run = repetitions[0]
    label = label_of(run)
    sides = [counter.removesuffix("_us") for counter in run if counter.endswith("_us") and counter != "untuned_us"]
    middle = {side: sorted(repetitions, key=itemgetter(f"{side}_us"))[len(repetitions) // 2] for side in sides}
    return Case(
        name=name,
        n=int(label["n"]),
        dims=2 if kernel_of(name) in SQUARES_LAUNCHED_IN_1D else len(label["range"].split("x")),
        untuned_us=run["untuned_us"],
        build_ms=run["build_ms"],
        tuning_launches=int(run["tuning_launches"]),
        tuning_s=run["tuning_s"],
        unfinished=bool(run["unfinished"]),
        times_us={side: middle[side][f"{side}_us"] for side in sides},
        arrangements={side: label_of(middle[side])[side] for side in sides if side in label})


def combine(name: str, repetitions: list[dict[str, Any]]) -> Case | str:
    """The case, or else its first error."""
    for run in repetitions:
        if run.get("error_occurred", False):
            return f"{name}: {run['error_message']}"
    return parse_case(name, repetitions)


def read_results(files: Sequence[Path]) -> Results:
    """Raises ValueError unless the files are the suite's, and from one device."""
    devices: set[str] = set()
    outcomes: dict[str, Case | str] = {}
    for file in files:
        try:
            content = json.loads(file.read_text(encoding="utf-8"))
            devices.add(content["context"]["device"].removesuffix(", "))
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
