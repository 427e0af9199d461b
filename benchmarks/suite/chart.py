"""Draws the suite's speeds as an SVG bar chart on a log scale."""

import math
from html import escape
from statistics import median

from results import PEERS, Results

WIDTH, TOP, ROW = 760, 76, 15
SIZE_RIGHT, PLOT_LEFT, PLOT_RIGHT = 250, 300, 710
# Middle tones, as the page behind the chart may be light or dark.
INK, FASTER, SLOWER, UNTUNED = "#768390", "#2f81f7", "#db6d28", "#bf8700"


def text(x: float, y: float, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" {style}>{escape(words)}</text>'


def dot(x: float, y: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{UNTUNED}" stroke="#fff" stroke-width="0.8"/>'


def bar(start: float, end: float, y: float) -> str:
    return (f'<rect x="{min(start, end):.1f}" y="{y - 5.5:.1f}" width="{max(abs(end - start), 1):.1f}" '
            f'height="11" fill="{FASTER if end >= start else SLOWER}"/>')


def draw(results: Results) -> str | None:
    """None if no case has a peer."""
    speeds = [speed for case in results.cases for speed in (case.speed, case.untuned_speed) if speed is not None]
    if not speeds:
        return None
    low, high = math.log2(min(*speeds, 0.8)), math.log2(max(*speeds, 2))

    def x_of(speed: float) -> float:
        return PLOT_LEFT + (math.log2(speed) - low) / (high - low) * (PLOT_RIGHT - PLOT_LEFT)

    def row(y: float, tuned: float, untuned: float, style: str = "") -> list[str]:
        after = max(x_of(tuned), x_of(untuned), x_of(1)) + 7
        return [bar(x_of(1), x_of(tuned), y), dot(x_of(untuned), y), text(after, y, f"{tuned:.2f}", style=style)]

    bold = 'font-weight="600"'
    marks: list[str] = []
    y: float = TOP
    for heading, cases in results.groups():
        compared = [(case, case.speed, case.untuned_speed) for case in cases
                    if case.speed is not None and case.untuned_speed is not None]
        if not compared:
            continue
        marks += [text(8, y, f"{heading}, median", style=bold),
                  *row(y, median(tuned for _, tuned, _ in compared),
                       median(untuned for _, _, untuned in compared), bold)]
        y += ROW + 2
        kernel = ""
        for case, tuned, untuned in compared:
            if case.kernel != kernel:
                kernel = case.kernel
                y += 4
                marks.append(text(8, y, case.title + (", beside CUB" if case.fastest(PEERS) == "cub" else "")))
            marks += [text(SIZE_RIGHT, y, case.size, "end"), *row(y, tuned, untuned)]
            y += ROW
        y += ROW

    grid: list[str] = []
    for power in range(math.ceil(low), math.floor(high) + 1):
        x = x_of(2.0**power)
        grid += [f'<path d="M{x:.1f} {TOP - 10}V{y - ROW:.1f}" stroke="{INK}" opacity="{1 if power == 0 else 0.25}"/>',
                 text(x, TOP - 20, f"{2.0**power:g}×", "middle")]

    peer = "OpenMP" if "openmp" in results.cases[0].times_us else "CUDA"
    title = f"Kiln's speed over {peer}'s, on {results.device.partition(',')[0]}"
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y:.0f}" viewBox="0 0 {WIDTH} {y:.0f}" '
        f'role="img" font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12" fill="{INK}">',
        f"<title>{escape(title)}</title>",
        text(8, 14, title, style=f'font-size="15" {bold}'),
        bar(8, 26, 36), text(32, 36, "tuned"), dot(86, 36), text(95, 36, "untuned"),
        *grid, *marks, "</svg>\n"])
