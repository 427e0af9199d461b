"""Formats figures as Markdown tables."""

from collections.abc import Sequence

ABSENT = "–"


def duration(microseconds: float) -> str:
    value, unit = (microseconds, "µs") if microseconds < 999.5 else (microseconds / 1000, "ms")
    return f"{value:.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f} {unit}"


def ratio(value: float | None) -> str:
    return ABSENT if value is None else f"{value:.2f}"


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first two columns are aligned as text, and the rest as figures."""
    rule = ["---"] * 2 + ["---:"] * (len(headings) - 2)
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *rows))
