"""The manual's pages, as cmark-gfm reads them."""

import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Block:
    """A block of code. Its fence's first word is the language, and the others are options."""

    line: int
    heading: str
    language: str
    options: tuple[str, ...]
    text: str


@dataclass
class Section:
    """What lies between one heading and the next. `spans` is the inline code, heading included."""

    heading: str
    spans: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Page:
    path: Path
    blocks: list[Block]
    sections: list[Section]
    links: list[str]

    @property
    def name(self) -> str:
        return os.path.relpath(self.path, ROOT)

    @property
    def anchors(self) -> set[str]:
        """As GitHub makes them from the headings."""
        counts = Counter(re.sub(r"[^\w\- ]", "", section.heading.lower()).replace(" ", "-")
                         for section in self.sections[1:])
        return {anchor + (f"-{repeat}" if repeat else "")
                for anchor, count in counts.items() for repeat in range(count)}


def _nodes(root: Element) -> Iterator[tuple[str, Element]]:
    return ((node.tag.rpartition("}")[2], node) for node in root.iter())


@cache
def read_page(path: Path) -> Page:
    tree = subprocess.run(["cmark-gfm", "--extension", "table", "--sourcepos", "--to", "xml", path],
                          stdout=subprocess.PIPE, check=True).stdout
    page = Page(path, [], [Section("")], [])
    for kind, node in _nodes(ElementTree.fromstring(tree)):
        if kind == "heading":
            page.sections.append(Section("".join(
                part.text or "" for tag, part in _nodes(node) if tag in ("text", "code"))))
        elif kind == "code":
            page.sections[-1].spans.append(node.text or "")
        elif kind in ("link", "image"):
            page.links.append(node.attrib["destination"])
        elif kind == "code_block":
            language, *options = node.get("info", "").split() or [""]
            fence = int(node.attrib["sourcepos"].partition(":")[0])
            page.blocks.append(Block(fence + 1, page.sections[-1].heading, language,
                                     tuple(options), node.text or ""))
    return page


def manual() -> list[Page]:
    return [read_page(path) for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]]
