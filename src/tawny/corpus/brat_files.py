"""The text file that goes with each brat file. Commands that need no polars import this too."""

from operator import attrgetter
from pathlib import Path


def with_texts(paths: list[Path]) -> list[Path]:
    """Return the files, and the text of each brat file among them."""
    texts = (path.with_suffix(".txt") for path in paths if path.suffix == ".ann")
    return sorted({*paths, *texts}, key=attrgetter("parts"))
