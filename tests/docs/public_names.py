"""The names that Kiln's headers give to users, as Clang reads them."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pages import ROOT

Node = dict[str, Any]

INCLUDE = ROOT / "runtime/include"
UNNAMED_KINDS = {"CXXConstructorDecl", "CXXDestructorDecl", "CXXDeductionGuideDecl",
                 "ConstructorUsingShadowDecl", "UsingShadowDecl"}


@dataclass(frozen=True, order=True)
class Name:
    scope: str
    """The class or enum, or "" for a name in a namespace."""
    name: str


def _names_in(parent: Node, scope: str) -> Iterator[Name]:
    is_private = parent.get("tagUsed") == "class"
    for node in parent.get("inner", []):
        kind, name = node.get("kind", ""), node.get("name", "").rpartition("::")[2]
        if kind == "AccessSpecDecl":
            is_private = node["access"] == "private"
        elif kind == "NamespaceDecl":
            if name != "detail":
                yield from _names_in(node, scope)
        elif kind == "FriendDecl":
            yield from _names_in(node, scope)
        elif (kind.endswith("Decl") and kind not in UNNAMED_KINDS and not is_private
              and not node.get("isImplicit") and "parentDeclContextId" not in node
              # Operators have no name to look up, and `kilnRunTile` and the like are internal.
              and re.fullmatch(r"(?!kiln[A-Z])\w+", name)):
            yield Name(scope, name)
            if kind == "ClassTemplateDecl":
                node = next(part for part in node["inner"] if part["kind"] == "CXXRecordDecl")
            if node["kind"] in ("CXXRecordDecl", "EnumDecl"):
                yield from _names_in(node, name)


def public_names() -> set[Name]:
    """Public and protected names outside `kiln::detail`."""
    headers = sorted(INCLUDE.glob("kiln/*.hpp"))
    dump = subprocess.run([os.environ["KILN_TEST_CLANG"], "-std=c++20", f"-I{INCLUDE}", "-fsyntax-only",
                           "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=kiln", "-xc++", "-"],
                          input="".join(f'#include "{header}"\n' for header in headers),
                          stdout=subprocess.PIPE, text=True, check=True).stdout
    # Clang prints one document for each declaration that matches.
    declarations = json.loads("[" + dump.replace("\n}\n{\n", "},{") + "]")
    return {name for node in declarations
            if (node["kind"], node.get("name")) == ("NamespaceDecl", "kiln")
            for name in _names_in(node, "")}
