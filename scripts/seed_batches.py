"""The options and the loop of a fuzzer that makes one program from each batch of seeds."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def read_options(description: str, device_help: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--batch", type=int, default=10, help="seeds in one program")
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), default=ROOT / "build-dev")
    parser.add_argument("--compiler", default="g++")
    parser.add_argument("--device", help=device_help)
    parser.add_argument("--keep", type=Path, help="a folder to leave the last program in")
    return parser.parse_args()


def batches(options: argparse.Namespace) -> Iterator[tuple[range, Path]]:
    """Each batch of seeds, and the folder to build it in."""
    seeds = range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        for start in range(0, len(seeds), options.batch):
            yield seeds[start:start + options.batch], folder.resolve()
