"""The gate passes and fails when it should."""

import json
import tempfile
import unittest
from pathlib import Path
from typing import Any

from compare import compare


def run_of(name: str, microseconds: float, n: int = 64) -> dict[str, Any]:
    return {"name": f"{name}/round/iterations:5/manual_time", "run_type": "iteration", "kiln_us": microseconds,
            "label": f"n={n} range={n} kiln=4", "untuned_us": 1, "build_ms": 1, "tuning_launches": 1,
            "tuning_s": 1, "unfinished": 0}


class Gate(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, *runs: dict[str, Any], device: str = "a device") -> Path:
        path = self.folder / f"{len(list(self.folder.iterdir()))}.json"
        path.write_text(json.dumps({"context": {"device": device}, "benchmarks": runs}))
        return path

    def test_one_slow_case_fails_however_fast_the_others_are(self) -> None:
        old = [self.file(run_of("copy", 100), run_of("triad", 100))]
        new = [self.file(run_of("copy", 104), run_of("triad", 10))]
        self.assertEqual([change.new.name for change in compare(old, new, 3).slower], ["copy/round"])
        self.assertFalse(compare(old, new, 3).passes)
        self.assertTrue(compare(old, new, 5).passes)

    def test_one_lucky_or_unlucky_run_decides_nothing(self) -> None:
        def files(*times: float) -> list[Path]:
            return [self.file(run_of("copy", time)) for time in times]

        self.assertTrue(compare(files(70, 100, 101), files(100, 102, 150), 3).passes)
        self.assertFalse(compare(files(100, 101, 150), files(70, 110, 111), 3).passes)

    def test_what_cannot_be_compared_fails(self) -> None:
        old = [self.file(run_of("copy", 100))]
        wrong = run_of("copy", 1) | {"error_occurred": True, "error_message": "the result is wrong"}
        for new in ([self.file()], [self.file(run_of("copy", 1, n=8))], [self.file(wrong), *old]):
            self.assertFalse(compare(old, new, 3).passes)
        self.assertFalse(compare([self.file()], [self.file()], 3).passes)
        with self.assertRaisesRegex(ValueError, "different devices"):
            compare(old, [self.file(run_of("copy", 100), device="another")], 3)
