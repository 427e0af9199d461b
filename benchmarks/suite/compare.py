#!/usr/bin/env python3
"""Compares Kiln's times in the suite's results for two builds, and fails if a case has become slower.

A build may have several files. A case's median time in them counts, since a run can be lucky as well
as unlucky.
"""

import argparse
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import geometric_mean, median

from results import Case, Results, read_results
from tables import duration, table


@dataclass(frozen=True)
class Change:
    old: Case
    new: Case

    @property
    def ratio(self) -> float:
        """Above 1 if the new build is the slower."""
        return self.new.kiln_us / self.old.kiln_us


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    # Cases that failed, or that cannot be compared.
    faults: list[str]
    percent: float

    @property
    def slower(self) -> list[Change]:
        return [change for change in self.changes if change.ratio > 1 + self.percent / 100]

    @property
    def passes(self) -> bool:
        return not self.faults and not self.slower


def by_name(runs: Sequence[Results]) -> dict[str, list[Case]]:
    cases: dict[str, list[Case]] = {}
    for run in runs:
        for case in run.cases:
            cases.setdefault(case.name, []).append(case)
    return cases


def typical(cases: Sequence[Case]) -> Case:
    """The case with the middle time, given the median time."""
    middle = sorted(cases, key=lambda case: case.kiln_us)[len(cases) // 2]
    return replace(middle, times_us={"kiln": median(case.kiln_us for case in cases)})


def compare(old_files: Sequence[Path], new_files: Sequence[Path], percent: float) -> Comparison:
    """Raises ValueError unless the files are the suite's, and from one device."""
    old_runs, new_runs = ([read_results([file]) for file in files] for files in (old_files, new_files))
    devices = {run.device for run in old_runs + new_runs}
    if len(devices) != 1:
        raise ValueError(f"the files are from different devices: {'; '.join(sorted(devices))}")
    faults = [f"{failure} (in the {side} build)" for side, runs in (("old", old_runs), ("new", new_runs))
              for run in runs for failure in run.failures]
    old, new = by_name(old_runs), by_name(new_runs)
    changes: list[Change] = []
    for name in old | new:
        if name not in old or name not in new:
            faults.append(f"{name}: only the {'old' if name in old else 'new'} build has a time")
        elif len({case.n for case in old[name] + new[name]}) != 1:
            faults.append(f"{name}: it ran at different sizes")
        else:
            changes.append(Change(typical(old[name]), typical(new[name])))
    return Comparison(changes, faults if changes or faults else ["no case ran"], percent)


def markdown(comparison: Comparison) -> str:
    def arranged(case: Case) -> str:
        return case.arrangements["kiln"] + (", still tuning" if case.unfinished else "")

    slower, parts = comparison.slower, []
    if changes := comparison.changes:
        parts += [
            table(("case", "verdict", "old", "new", "change", "old ran as", "new ran as"),
                  [(change.new.name, "SLOWER" if change in slower else "ok", duration(change.old.kiln_us),
                    duration(change.new.kiln_us), f"{change.ratio - 1:+.1%}", arranged(change.old),
                    arranged(change.new)) for change in changes]),
            f"{len(slower)} of {len(changes)} cases are more than {comparison.percent:g}% slower. The geometric mean "
            f"of the times has changed by {geometric_mean(change.ratio for change in changes) - 1:+.1%}."]
    if comparison.faults:
        parts += ["### Failures", "\n".join(f"- {fault}" for fault in comparison.faults)]
    return "\n\n".join(parts)


def percentage(text: str) -> float:
    value = float(text)
    if not 0 <= value < math.inf:
        raise ValueError(text)
    return value


def add_percent_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--percent", type=percentage, default=3,
                        help="how much slower a case may be (default: %(default)s)")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old", nargs="+", type=Path, required=True, metavar="JSON")
    parser.add_argument("--new", nargs="+", type=Path, required=True, metavar="JSON")
    add_percent_option(parser)
    arguments = parser.parse_args()
    try:
        comparison = compare(arguments.old, arguments.new, arguments.percent)
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    print(markdown(comparison))
    return 0 if comparison.passes else 1


if __name__ == "__main__":
    sys.exit(main())
