"""The layout of a data folder, whose entries are recognised by their names."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from tawny.corpus.brat_files import with_texts
from tawny.corpus.tables import DEV, TEST, TRAIN
from tawny.io.console import log
from tawny.io.errors import TawnyError
from tawny.io.files import files_under, list_folder

ABOUT = "ABOUT.txt"
BASE = "base.tawny"
RULES, RULES_IN_ANY_CASE = "rules.tsv", "rules-ignore-case.tsv"

_SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["dev", "valid", "validation", "val", "devel", "development", "testa"], DEV),
    **dict.fromkeys(["test", "testb"], TEST),
}
_UNLABELED = ("unlabeled", "unlabelled")
_WCLUSTER_FILES = ("map", "collocs", "log", "featvec", "snapshot", "time")
# The LDC ships MUC-7's answer keys under these names, among its texts and its other tasks' keys.
_MUC7_SPLITS = {"training": TRAIN, "dryrun": DEV, "formaltst": TEST}
_MUC7_KEYS = re.compile(r"(?i)(training|dryrun|formaltst)\.ne\.eng\.keys")
_FOLDERS_OF_SOURCES = ("partial", "weak")
_OTHER_INPUTS = (
    *_UNLABELED,
    "clusters",
    "gazetteers",
    "knowledge",
    "lists",
    *_FOLDERS_OF_SOURCES,
    BASE,
    RULES,
    RULES_IN_ANY_CASE,
)
_README = re.compile(r"(?i)(?:readme|licen[cs]e|copying)(?:\.(?:txt|md|rst))?|.*\.conf")
_LOOSE_TEXT = "text"
# Each corpus gets a Brown tree. More paths than this are taken for the shards of one corpus.
MAX_CORPORA = 8


@dataclass(frozen=True)
class DataFolder:
    """The files of a data folder.

    Attributes:
        splits: The labelled files of `train`, `dev`, `test` and each `test-NAME`, in that order.
        partial: The files of each entry of `partial/`, which is labelled for only some types.
        weak: The files of each entry of `weak/`, which a program has labelled.
        lists: The lists of names to learn from, each named for its type.
        unlabeled: The files of raw text, by the name of their corpus.
        clusters: Ready-made paths files, by name.
        gazetteers: The lists of names.
        knowledge: Knowledge files and models.
        base: The model to start from.
        rules: The files of rules to store in the model, by whether their rules ignore case.
        about: The note for the top of the report.
    """

    splits: dict[str, list[Path]]
    partial: dict[str, list[Path]]
    weak: dict[str, list[Path]]
    lists: list[Path]
    unlabeled: dict[str, list[Path]]
    clusters: dict[str, Path]
    gazetteers: list[Path]
    knowledge: list[Path]
    base: Path | None
    rules: dict[bool, Path]
    about: Path | None


def is_further_test(split: str) -> bool:
    """Return whether this is the name of a further test set, such as `test-muc7`."""
    return split.startswith(f"{TEST}-")


def is_data_folder(path: Path) -> bool:
    """Return whether this folder holds a training split beside some other kind of entry."""
    entries = list_folder(path) if path.is_dir() else []
    roles = {role for entry in entries for role in _splits_named_by(entry) or [_role(entry)]}
    return TRAIN in roles and len(roles - {None}) > 1


def is_one_data_folder(path: Path) -> bool:
    """Return whether the pipeline could take this folder, which may hold a training split alone."""
    # Most folders of many files fail this first test, which is quick.
    if not path.is_dir() or not any(
        entry.is_dir() or TRAIN in entry.name.lower() for entry in list(os.scandir(path))
    ):
        return False
    has_training_split = sum(_splits_named_by(entry) == {TRAIN} for entry in _entries(path)) == 1
    return has_training_split or is_data_folder(path) or TRAIN in muc7_splits([path])


def muc7_splits(paths: Sequence[Path]) -> dict[str, list[Path]]:
    """Find MUC-7's named-entity keys among these files, or at any depth of these folders."""
    splits: dict[str, list[Path]] = {}
    for file in (file for path in paths for file in files_under(path)):
        if match := _MUC7_KEYS.match(file.name):
            splits.setdefault(_MUC7_SPLITS[match[1].lower()], []).append(file)
    return {split: splits[split] for split in (TRAIN, DEV, TEST) if split in splits}


def is_annotated_text(path: Path) -> bool:
    """Return whether this is the text of a brat .ann file beside it."""
    return path.suffix == ".txt" and path.with_suffix(".ann").exists()


def name_clusterings(paths: Sequence[Path]) -> dict[str, Path]:
    """Name each paths file by its file name, or by its folder's if that is just `paths`.

    The other files of such a folder are wcluster's logs and maps, and are left out.
    """
    named: dict[str, Path] = {}
    outputs = {path.parent for path in paths if path.name == "paths"}
    for path in paths:
        if outputs & set(path.parents) and path.name.split(".")[-1] in _WCLUSTER_FILES:
            continue
        name = path.absolute().parent.name if path.name == "paths" else path.name
        name = name.removesuffix(".gz").removesuffix(".paths")
        named[name if name not in named else f"{name}-{len(named) + 1}"] = path
    return named


def name_corpora(paths: Sequence[Path]) -> dict[str, list[Path]]:
    """Make each file or folder a corpus. A folder named `unlabeled` is read as in a data folder."""
    if len(paths) > MAX_CORPORA:
        return {_LOOSE_TEXT: [file for path in paths for file in files_under(path)]}
    corpora: dict[str, list[Path]] = {}
    for path in paths:
        name = Path(os.path.normpath(path.absolute())).name
        if path.is_dir() and name.lower() in _UNLABELED:
            files_by_name = _corpora(path)
        else:
            files_by_name = {name if path.is_dir() else name.split(".")[0]: files_under(path)}
        for name, files in files_by_name.items():
            corpora[name if name not in corpora else f"{name}-{len(corpora) + 1}"] = files
    return dict(sorted(corpora.items()))


def survey(folder: Path) -> DataFolder:
    """List a data folder's files by their role."""
    if not folder.is_dir():
        raise TawnyError(f"{folder}: the data folder (data.dir) is not a folder")
    entries, muc7 = _entries_by_role(folder)
    if not {TRAIN, "partial", "weak", "lists"} & {*entries, *muc7}:
        raise TawnyError(
            f"{folder}: no training data; name a file or folder like train.conll or train/"
        )

    def files(role: str) -> list[Path]:
        return files_under(entries[role]) if role in entries else []

    def sources(role: str) -> dict[str, list[Path]]:
        paths = _entries(entries[role]) if role in entries else []
        return {path.name: _labelled_files(path) for path in paths if not is_readme(path)}

    names = [name for name in (TRAIN, DEV, TEST) if name in entries]
    names += sorted(filter(is_further_test, entries))
    return DataFolder(
        splits={TRAIN: [], **muc7} | {split: _labelled_files(entries[split]) for split in names},
        partial=sources("partial"),
        weak=sources("weak"),
        lists=[path for path in files("lists") if not is_readme(path)],
        unlabeled=_corpora(entries["unlabeled"]) if "unlabeled" in entries else {},
        clusters=name_clusterings(files("clusters")),
        gazetteers=files("gazetteers"),
        knowledge=files("knowledge"),
        base=entries.get(BASE),
        rules={
            name == RULES_IN_ANY_CASE: entries[name]
            for name in (RULES, RULES_IN_ANY_CASE)
            if name in entries
        },
        about=entries.get(ABOUT),
    )


def is_readme(path: PurePath) -> bool:
    """Return whether this is a README, a licence or brat's configuration, and so not data."""
    return bool(_README.fullmatch(path.name))


def _labelled_files(entry: Path) -> list[Path]:
    return with_texts([path for path in files_under(entry) if not is_readme(path)])


def _entries(folder: Path) -> list[Path]:
    """List a folder, leaving out the .txt file of each brat document."""
    return [entry for entry in list_folder(folder) if not is_annotated_text(entry)]


def _entries_by_role(folder: Path) -> tuple[dict[str, Path], dict[str, list[Path]]]:
    """Return the folder's entries by their role, and MUC-7's splits if it has that layout."""
    listed = _entries(folder)
    folders = filter(Path.is_dir, listed)
    split_folders = [f for f in folders if is_further_test(f.name) or f.name in _SPLIT_WORDS]
    muc7 = muc7_splits([entry for entry in listed if entry not in split_folders])
    if TRAIN in muc7:
        # The remaining entries belong to MUC-7's other tasks, and are ignored.
        others = (*_OTHER_INPUTS, ABOUT.lower())
        listed = [path for path in listed if path in split_folders or path.name.lower() in others]
    entries: dict[str, Path] = {}
    for entry in listed:
        role = _role(entry)
        if role is None:
            log.warning("%s is not used: its name is not that of a split", entry)
        elif entries.setdefault(role, entry) != entry:
            raise TawnyError(
                f"{folder}: both {entries[role].name} and {entry.name} are named as {role}; "
                f"keep one, or put both in a folder named {role}"
            )
    if TRAIN in entries and TEST not in entries:
        # Beside train-data.conll, test-data.conll is the test split, and not a further test set.
        twin = entries[TRAIN].name.lower().replace(TRAIN, TEST)
        entries = {
            TEST if entry.name.lower() == twin else role: entry for role, entry in entries.items()
        }
    return entries, muc7 if TRAIN in muc7 else {}


def has_linked_folder(folder: Path) -> bool:
    """Return whether a link to a folder stands at any depth of this folder."""
    folders = [entry for entry in list_folder(folder) if entry.is_dir()]
    return any(entry.is_symlink() or has_linked_folder(entry) for entry in folders)


def _role(entry: Path) -> str | None:
    name = entry.name.lower()
    if entry.name == ABOUT:
        return ABOUT
    if name.removesuffix(".gz").removesuffix(".txt") in _UNLABELED:
        return "unlabeled"
    if name in _OTHER_INPUTS and (name not in _FOLDERS_OF_SOURCES or entry.is_dir()):
        return name
    if is_further_test(name):
        return f"{TEST}-{(entry.name if entry.is_dir() else entry.name.split('.')[0])[5:]}"
    splits = _splits_named_by(entry)
    if len(splits) > 1:
        raise TawnyError(f"{entry}: the name could mean {' or '.join(sorted(splits))}; rename it")
    return splits.pop() if splits else None


def _splits_named_by(entry: Path) -> set[str]:
    words = re.findall("[a-z]+", entry.name.lower())
    return {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}


def _corpora(unlabeled: Path) -> dict[str, list[Path]]:
    """Return a corpus for each sub-folder, and one for all the files that lie beside them."""
    corpora: dict[str, list[Path]] = {}
    for file in files_under(unlabeled):
        parts = file.relative_to(unlabeled).parts
        corpora.setdefault(parts[0] if len(parts) > 1 else _LOOSE_TEXT, []).append(file)
    return corpora
