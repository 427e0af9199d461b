"""The harness reads the marks as docs/testing.md says, and lets no C++ go unchecked."""

import tempfile
import unittest
from pathlib import Path

from examples import Kind, MarkupError, examples_in
from pages import Page, read_page


def page_of(text: str) -> Page:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "page.md"
        path.write_text(text)
        return read_page(path)


class Markup(unittest.TestCase):
    def test_claims_are_read(self) -> None:
        run, refused = examples_in(page_of(
            "```cpp on=threads KILN_CHECK=1\nf(); // prints: 1\ng(); // prints: 2\n```\n"
            "- In a list:\n  ~~~cpp\n  f();\n  g(); // error: kiln-catch\n  ~~~\n"
            "```text output\nrefused\n```\n"))
        self.assertEqual((run.kind, run.output, run.devices, run.environment),
                         (Kind.RUN, "1\n2\n", {"threads"}, {"KILN_CHECK": "1"}))
        self.assertEqual((refused.kind, refused.errors, refused.output),
                         (Kind.REFUSED, {(8, "kiln-catch")}, "refused\n"))

    def test_what_would_go_unchecked_is_an_error(self) -> None:
        for text in ["```\nf();\n```", "    f();", "```c++\nf();\n```", "```cpp skip\nf();\n```",
                     "```text\nkiln::parallelFor(1, f);\n```", "```text output\n1\n```",
                     "```cpp not-run\nvoid f(); // prints: 1\n```",
                     "```cpp\nf(); // prints: 1\n```\n```text output\n2\n```"]:
            with self.subTest(text), self.assertRaises(MarkupError):
                examples_in(page_of(text))

    def test_anchors_are_githubs(self) -> None:
        page = page_of("# The pool's `a_b`, in 2D\n## Limits\n## Limits\n```sh\n# comment\n```\n")
        self.assertEqual(page.anchors, {"the-pools-a_b-in-2d", "limits", "limits-1"})
