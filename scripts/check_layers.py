#!/usr/bin/env python3
"""Checks that no folder includes from a later one.

The order is that of the manual's table headed "folder in `translator/`", and likewise for the
other trees, so a new folder must be described before it passes.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each tree, and what an #include of its files starts with.
TREES = {"translator": "", "translator/passes": "passes/", "translator/cpu": "cpu/", "runtime/src": ""}


def documented_order(tree: str) -> list[str]:
    table = re.compile(rf"^\| folder in `{re.escape(tree)}/`.*\n((?:\|.*\n)+)", re.MULTILINE)
    for page in sorted((ROOT / "docs").glob("*.md")):
        if found := table.search(page.read_text()):
            return [folder for row in found[1].splitlines()
                    for folder in re.findall(r"`(\w+)/`", row.split("|")[1])]
    return []


def findings(tree: str) -> Iterator[str]:
    order = documented_order(tree)
    included_folder = re.compile(rf'\s*#\s*include\s*["<]{TREES[tree]}([^/">]+)/')
    for folder in sorted(path for path in (ROOT / tree).iterdir() if path.is_dir()):
        if folder.name not in order:
            yield f'{tree}/{folder.name}: not in a table "folder in `{tree}/`" under docs/'
            continue
        forbidden = {*order[order.index(folder.name) + 1:], ".."}
        for source in sorted(folder.rglob("*.[ch]pp*")):
            for number, line in enumerate(source.read_text().splitlines(), 1):
                if (include := included_folder.match(line)) and include[1] in forbidden:
                    yield (f"{source.relative_to(ROOT)}:{number}: "
                           f"{folder.name}/ may not include from {include[1]}/")


def runtime_in_translator() -> Iterator[str]:
    """The halves share only the kernel IR, though kiln-opt runs the merging passes too."""
    private = set(documented_order("runtime/src")) - set(documented_order("translator")) - {"ir"}
    for source in sorted((ROOT / "translator").rglob("*.[ch]pp")):
        allowed = {"merge"} if source.parent.name == "tools" else set()
        for folder in sorted(set(re.findall(r'^#include "(\w+)/', source.read_text(), re.MULTILINE)) & private - allowed):
            yield f"{source.relative_to(ROOT)}: the translator may not include from the runtime's {folder}/"


def main() -> int:
    found = [finding for tree in TREES for finding in findings(tree)] + list(runtime_in_translator())
    for finding in found:
        print(finding)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
