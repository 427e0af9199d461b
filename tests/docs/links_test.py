"""Links within the project lead somewhere. Those to other sites are not fetched."""

import unittest
from urllib.parse import unquote, urlsplit

from pages import ROOT, manual, read_page


class Links(unittest.TestCase):
    def test_each_link_has_its_file_and_anchor(self) -> None:
        for page in manual():
            for link in page.links:
                url = urlsplit(link)
                if url.scheme:
                    continue
                with self.subTest(page=page.name, link=link):
                    target = (page.path.parent / unquote(url.path)).resolve() if url.path else page.path
                    self.assertTrue(target.is_relative_to(ROOT) and target.exists(), "no such file")
                    if url.fragment:
                        self.assertIn(unquote(url.fragment), read_page(target).anchors)

    def test_the_readme_leads_to_every_page(self) -> None:
        readme, *others = manual()
        linked = {urlsplit(link).path for link in readme.links}
        self.assertEqual({page.name for page in others} - linked, set())
