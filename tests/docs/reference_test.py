"""The reference pages leave nothing out."""

import re
import unittest

from examples import examples_in
from pages import ROOT, Section, read_page
from public_names import Name, public_names


def words_in(section: Section) -> set[str]:
    return set(re.findall(r"\w+", " ".join(section.spans)))


class Reference(unittest.TestCase):
    maxDiff = None

    def test_the_api_page_has_every_public_name(self) -> None:
        """A member counts only in a section that names its class."""
        names = public_names()
        self.assertLessEqual({Name("", "parallelFor"), Name("", "getQueue"), Name("Buffer", "clone"),
                              Name("DeviceKind", "Gpu"), Name("Profile", "kernelTime")}, names)
        sections = [words_in(section) | {""} for section in read_page(ROOT / "docs/api.md").sections]
        missing = [each for each in sorted(names)
                   if not any({each.scope, each.name} <= words for words in sections)]
        self.assertEqual(missing, [])

    def test_every_diagnostic_has_a_section_with_an_example(self) -> None:
        catalogue = (ROOT / "translator/model/diagnostics.cpp").read_text()
        names = {f"kiln-{name}" for name in re.findall(r'\{Problem::\w+,\s*"([\w-]+)"', catalogue)}
        page = read_page(ROOT / "docs/diagnostics.md")
        self.assertEqual({each.heading for each in page.sections if each.heading.startswith("kiln-")},
                         names)
        shown = {name for example in examples_in(page)
                 for name in [*(name for _, name in example.errors), *example.warnings] if name == example.heading}
        self.assertEqual(names - shown, {"kiln-internal"})

    def test_the_runtime_page_has_every_environment_variable(self) -> None:
        settings = (ROOT / "runtime/src/support/settings.cpp").read_text()
        section, = (each for each in read_page(ROOT / "docs/runtime.md").sections
                    if each.heading == "Environment variables")
        self.assertEqual({word for word in words_in(section) if word.startswith("KILN_")},
                         set(re.findall(r'"(KILN_\w+)"', settings)))
