"""What a data folder holds. Its entries are known by their names."""

import re
from dataclasses import dataclass
from pathlib import Path

from tawny.base.console import log
from tawny.base.errors import TawnyError
from tawny.base.files import entries_of, files_under

TRAIN, DEV, TEST = "train", "dev", "test"
ABOUT = "ABOUT.txt"

_SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["dev", "valid", "validation", "val", "testa"], DEV),
    **dict.fromkeys(["test", "testb"], TEST),
}
_LOOSE_TEXT = "text"


@dataclass(frozen=True)
class DataFolder:
    splits: dict[str, list[Path]]  # train, dev, test and test-NAME, in that order
    unlabeled: dict[str, list[Path]]
    gazetteers: list[Path]
    about: Path | None


def is_further_test(split: str) -> bool:
    return split.startswith(f"{TEST}-")


def survey(folder: Path) -> DataFolder:
    if not folder.is_dir():
        raise TawnyError(f"{folder}: the data folder (data.dir) is not a folder")
    entries: dict[str, Path] = {}
    for entry in entries_of(folder):
        role = _role(entry)
        if role is None:
            log.warning("%s is not used: its name is not that of a split", entry)
        elif entries.setdefault(role, entry) != entry:
            raise TawnyError(
                f"{folder}: both {entries[role].name} and {entry.name} are named as {role}; "
                f"keep one, or put both in a folder named {role}"
            )
    if TRAIN not in entries:
        raise TawnyError(
            f"{folder}: no training data; name a file or folder like train.conll or train/"
        )
    splits = [name for name in (TRAIN, DEV, TEST) if name in entries]
    splits += sorted(filter(is_further_test, entries))
    return DataFolder(
        splits={split: files_under(entries[split]) for split in splits},
        unlabeled=_corpora(entries["unlabeled"]) if "unlabeled" in entries else {},
        gazetteers=files_under(entries["gazetteers"]) if "gazetteers" in entries else [],
        about=entries.get(ABOUT),
    )


def _role(entry: Path) -> str | None:
    name = entry.name.lower()
    if entry.name == ABOUT:
        return ABOUT
    if name in ("unlabeled", "unlabelled", "gazetteers"):
        return name.replace("ll", "l")
    if is_further_test(name):
        return f"{TEST}-{(entry.name if entry.is_dir() else entry.name.split('.')[0])[5:]}"
    splits = {_SPLIT_WORDS[word] for word in re.findall("[a-z]+", name) if word in _SPLIT_WORDS}
    if len(splits) > 1:
        raise TawnyError(f"{entry}: the name could mean {' or '.join(sorted(splits))}; rename it")
    return splits.pop() if splits else None


def _corpora(unlabeled: Path) -> dict[str, list[Path]]:
    """A corpus for each sub-folder, and one for all the files that lie beside them."""
    corpora: dict[str, list[Path]] = {}
    for file in files_under(unlabeled):
        parts = file.relative_to(unlabeled).parts
        corpora.setdefault(parts[0] if len(parts) > 1 else _LOOSE_TEXT, []).append(file)
    return corpora
