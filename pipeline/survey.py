"""Hashes the data folder's parts into manifests, so that a change reruns only what reads it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from pipeline.stage import MANIFESTS, run
from tawny.base.files import read_text, write_json, write_text
from tawny.base.params import Params
from tawny.formats.folder import survey


def main(params: Params) -> None:
    root = Path(params.data.dir)
    folder = survey(root)

    def hashes(paths: Sequence[Path]) -> dict[str, str]:
        return {path.relative_to(root).as_posix(): _hash(path) for path in paths}

    splits = {name: hashes(paths) for name, paths in folder.splits.items()}
    write_json(MANIFESTS / "labelled.json", {"splits": splits, "alone": not folder.unlabeled})
    write_json(MANIFESTS / "unlabeled.json", {n: hashes(p) for n, p in folder.unlabeled.items()})
    write_json(MANIFESTS / "gazetteers.json", hashes(folder.gazetteers))
    write_text(MANIFESTS / "about.txt", read_text(folder.about) if folder.about else "")


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


if __name__ == "__main__":
    run(main)
