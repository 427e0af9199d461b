"""reuse_object.py MAIN_SOURCE MAIN_BUILD SOURCE BUILD COMPILER ARGS...

A compiler launcher for the tests that build Kiln a second time. It copies the main build's object if
that came from the same command and the same source, apart from where the two trees lie. Otherwise it
compiles. ccache cannot do this, since the trees' paths are part of what it hashes.
"""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator

WITHOUT_EFFECT = ("-MD", "-Wall", "-Werror", "-Wextra", "-fvisibility=default")
OUTPUT_OPTIONS = ("-o", "-MF", "-MT")


class Tree:
    def __init__(self, source: str, build: str) -> None:
        self.source = source
        self.build = build

    def neutral(self, text: str) -> str:
        """The longer path goes first, as one may lie in the other."""
        places = {self.source: "<source>", self.build: "<build>"}
        for path in sorted(places, key=len, reverse=True):
            text = text.replace(path, places[path])
        return text

    def meaning(self, command: list[str]) -> Iterator[str]:
        """What decides the object. A path in a definition ends up in it, so that stays as it is."""
        words = iter(command)
        for word in words:
            if word in OUTPUT_OPTIONS:
                next(words)
            elif word not in WITHOUT_EFFECT:
                yield word if word.startswith("-D") else self.neutral(word)
        with open(command[-1], encoding="utf-8") as source:
            yield self.neutral(source.read())


def value_of(option: str, command: list[str]) -> str:
    return command[command.index(option) + 1]


def same_object(main: Tree, copy: Tree, command: list[str]) -> str | None:
    with open(f"{main.build}/compile_commands.json", encoding="utf-8") as database:
        entries = json.load(database)
    source = copy.neutral(command[-1])
    for entry in entries:
        if main.neutral(entry["file"]) == source:
            original = shlex.split(entry["command"])
            path = os.path.join(entry["directory"], value_of("-o", original))
            if list(main.meaning(original)) == list(copy.meaning(command)) and os.path.exists(path):
                return path
    return None


def launch(main: Tree, copy: Tree, command: list[str]) -> None:
    found = same_object(main, copy, command)
    if found is None:
        print(f"Compiled anew: {command[-1]}", flush=True)
        os.execvp(command[0], command)
    shutil.copyfile(found, value_of("-o", command))
    with open(value_of("-MF", command), "w", encoding="utf-8") as rule:
        rule.write(f"{value_of('-MT', command)}:\n")


if __name__ == "__main__":
    launch(Tree(*sys.argv[1:3]), Tree(*sys.argv[3:5]), sys.argv[5:])
