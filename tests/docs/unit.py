"""Joins examples into one translation unit, since each unit costs seconds."""

import re
from pathlib import Path

from examples import Example, Kind

HEADERS = ["algorithm", "array", "bit", "cassert", "cmath", "cstdint", "cstdio", "cstdlib", "functional",
           "iostream", "numbers", "numeric", "span", "string", "variant", "vector", "kiln/kiln.hpp"]
INCLUDE = re.compile(r"(?m)^#include <(.*)>$")


def write_unit(examples: list[Example], folder: Path) -> Path:
    """Example N goes to `folder/N/`, on the lines that it claims. `PROGRAM N` runs it."""
    headers = HEADERS + [name for example in examples for name in INCLUDE.findall(example.code)]
    lines = [f"#include <{name}>" for name in dict.fromkeys(headers)]
    cases = []
    for index, example in enumerate(examples):
        code, mains = re.subn(r"(?m)^int main\(\)", "void runExample()", INCLUDE.sub("", example.code))
        path = folder / str(index) / example.file
        path.parent.mkdir()
        path.write_text("\n" * (example.first_line - 1) + code)

        body = [f'#include "{index}/{example.file}"']
        if not mains and example.kind != Kind.NOT_RUN:
            body = ["void runExample() {", *body, "}"]
        lines += [f"namespace example{index} {{", *body, "}"]
        if example.kind == Kind.RUN:
            cases.append(f"  case {index}: example{index}::runExample(); return 0;")
    lines += ["int main(int, char** argv) {", "  switch (std::atoi(argv[1])) {", *cases, "  }",
              "  return 2;", "}"]
    unit = folder / "examples.cpp"
    unit.write_text("\n".join(lines) + "\n")
    return unit


def as_if_alone(messages: str) -> str:
    """What a compiler or a program would say of an example in a file of its own."""
    messages = re.sub(r"(?m)^In file included from examples\.cpp:\d+:\n", "", messages)
    return re.sub(r"(\./)?\b\d+/(?=[\w.-]+:\d)|\bexample\d+::", "", messages)
