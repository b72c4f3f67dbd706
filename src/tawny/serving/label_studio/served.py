"""The model that the server was started with, which every project starts from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from tawny.model.provenance import hash_file
from tawny.tagger import Tagger


class Served(NamedTuple):
    """The model's tagger and file, its features' code, and its name in Label Studio."""

    tagger: Tagger
    path: Path
    code: Sequence[Path]
    version: str

    @classmethod
    def of(cls, tagger: Tagger, path: Path, code: Sequence[Path]) -> Self:
        """Name a model after its file and its content."""
        return cls(tagger, path, code, f"{path.stem}-{str(hash_file(path))[:8]}")
