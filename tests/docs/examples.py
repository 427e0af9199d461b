"""Finds a page's C++ examples, and what each claims. docs/testing.md describes the marks."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from pages import Block, Page

OTHER_LANGUAGES = {"c", "cmake", "cuda", "ini", "java", "json", "make", "meson", "python", "sh", "text"}


class Kind(Enum):
    RUN = auto()
    NOT_RUN = auto()
    REFUSED = auto()


class MarkupError(Exception):
    """A block that would go unchecked."""


@dataclass
class Example:
    place: str
    heading: str
    code: str
    kind: Kind
    file: str
    """What messages call the example."""
    first_line: int
    errors: set[tuple[int, str]]
    """The line and name of each diagnostic."""
    output: str | None
    devices: set[str] = field(default_factory=lambda: {"opencl"})
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def warnings(self) -> list[str]:
        return re.findall(r"// warning: (kiln-[\w-]+)", self.code)


def _read_example(page: Page, block: Block) -> Example:
    place = f"{page.name}:{block.line}"
    options = dict(option.partition("=")[::2] for option in block.options)
    first_line = 1 if "file" in options else block.line
    errors = {(line, name) for line, text in enumerate(block.text.splitlines(), first_line)
              for name in re.findall(r"// error: (kiln-[\w-]+)", text)}
    printed = "".join(f"{text}\n" for text in re.findall(r"// prints: (.*)", block.text))
    example = Example(place, block.heading, block.text, Kind.REFUSED if errors else Kind.RUN,
                      options.pop("file", page.path.name), first_line, errors, printed or None)
    for name, value in options.items():
        if name == "not-run" and not errors:
            example.kind = Kind.NOT_RUN
        elif name == "on":
            example.devices = set(value.split(","))
        elif name.startswith("KILN_"):
            example.environment[name] = value
        else:
            raise MarkupError(f"{place}: the option '{name}' means nothing here")
    if printed and example.kind != Kind.RUN:
        raise MarkupError(f"{place}: this example is not run, so it prints nothing")
    return example


def examples_in(page: Page) -> list[Example]:
    examples: list[Example] = []
    previous: Example | None = None
    for block in page.blocks:
        place = f"{page.name}:{block.line}"
        if block.language == "cpp":
            previous = _read_example(page, block)
            examples.append(previous)
            continue
        if (block.language, block.options) == ("text", ("output",)):
            if previous is None or previous.kind == Kind.NOT_RUN or previous.output is not None:
                raise MarkupError(f"{place}: no example before this output is left to give it")
            previous.output = block.text
        elif block.language not in OTHER_LANGUAGES or block.options:
            raise MarkupError(f"{place}: mark the block as cpp, or as one of "
                              + ", ".join(sorted(OTHER_LANGUAGES)))
        elif re.search(r"(?m)^[^#]*\bkiln::.*[;{]\s*(//.*)?$", block.text):
            raise MarkupError(f"{place}: this is C++ that uses Kiln, so mark it as cpp")
        previous = None
    return examples
