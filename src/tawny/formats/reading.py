"""Reading labelled files of any supported format as one corpus.

Each file is sniffed (`sniffing.py`) and handed to the reader of its format (`dispatch.py`). The
readers yield plain values, from which the corpus is built once (`parts.py`).
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from tawny.config.params import Params
from tawny.corpus.building import move_unknown_spans
from tawny.corpus.data_folder import is_annotated_text, is_readme
from tawny.corpus.partial_labels import tokens_of
from tawny.corpus.tables import (
    Corpus,
    Note,
    crossing_mask,
    distinct_spans,
    rename_labels,
    span_table,
)
from tawny.formats.dispatch import ZIP_START, binary_layout, read_file, zip_members
from tawny.formats.in_memory import InMemoryRecords, Source, describe_source
from tawny.formats.layout import InputFile, Layout, ReadOptions
from tawny.formats.parts import Part, build_corpus
from tawny.formats.records.labelled import read_labelled_records
from tawny.formats.sniffing import sniff
from tawny.formats.stretches import Stretch
from tawny.formats.tags import UNKNOWN_TOKENS
from tawny.formats.unsupported import unsupported_error
from tawny.io.console import log
from tawny.io.errors import TawnyError, excerpt
from tawny.io.files import STANDARD_STREAM, files_under, source_name
from tawny.io.text import BinaryFileError, decode, read_bytes

NESTED, CROSSING, DUPLICATES = "nested entities", "crossing span", "duplicate spans"
CUTS_WORD, UNUSED = "span inside a word", "label map"
MAX_NOTES_SHOWN = 5  # This many of each kind are logged.


@dataclass(frozen=True)
class LabelledCorpus(Corpus):
    """A corpus as it was read, with what the readers have to say about its files."""

    notes: tuple[Note, ...] = ()
    unread_keys: frozenset[str] = frozenset()  # The records had these, and the corpus lacks them.
    layouts: Mapping[Layout, int] = field(default_factory=dict)  # Each has its number of files.


def read_labelled(paths: Source, params: Params, is_weak: bool = False) -> LabelledCorpus:
    """Read files, folders of files, or records in memory, and apply the label map."""
    options = ReadOptions.from_params(params)._replace(allows_unknown=True, is_weak=is_weak)
    parts: list[Part] = []
    layouts: Counter[Layout] = Counter()
    if isinstance(paths, InMemoryRecords):
        parts.append(read_labelled_records(paths, describe_source(paths), options))
    else:
        for file in _open_files(paths, options):
            layouts[file.layout] += 1
            parts += read_file(file, options)
    corpus, notes = build_corpus(parts, params.text)
    corpus, unknown = move_unknown_spans(corpus)
    if len(unknown):
        detail = f"{len(set(tokens_of(unknown))):,} have the tag -, and are not taken to be O"
        notes.append(_note_at(corpus, unknown["first"][0], UNKNOWN_TOKENS, detail))
    if len(
        repeated := corpus.spans.filter(~pl.struct("first", "stop", "label").is_first_distinct())
    ):
        detail = f"{len(repeated):,} from here on repeat another, and are left out"
        notes.append(_note_at(corpus, repeated["first"][0], DUPLICATES, detail))
    corpus = replace(corpus, spans=_settle_overlaps(corpus.spans))
    labels = set(corpus.spans["label"].unique())
    labels.update(
        span["label"] for spans in corpus.documents["rejected"].drop_nulls() for span in spans
    )
    unused = [label for label in params.read.labels if label not in labels]
    corpus = apply_label_map(corpus, options)
    notes += _span_notes(corpus)
    notes += map(unused_label_note, unused)
    return LabelledCorpus(
        corpus.documents,
        corpus.tokens,
        corpus.spans,
        notes=tuple(notes),
        unread_keys=frozenset(key for part in parts for key in part.unread_keys),
        layouts=layouts,
    )


def corpus_files(paths: Sequence[Path], labelled: bool = True) -> list[Path]:
    """Return the files that the paths stand for, with each brat document as its .ann file.

    A folder's README and the like are left out, unless they may be texts to tag.
    """
    files = [file for path in paths for file in files_under(path)]
    files = [file.with_suffix(".ann") if is_annotated_text(file) else file for file in files]
    brat_folders = {file.parent for file in files if file.suffix == ".ann"}
    return [
        file
        for file in dict.fromkeys(files)
        if not (is_readme(file) and (labelled or file.parent in brat_folders)) or file in paths
    ]


def named_path(path: Path) -> Path:
    """Return the path, or for standard input one that spells out its name."""
    return Path(source_name(path)) if path == STANDARD_STREAM else path


def _open_files(paths: Sequence[Path], options: ReadOptions) -> Iterator[InputFile]:
    files = corpus_files(paths)
    brat_folders = {file.parent for file in files if file.suffix == ".ann"}
    brat_folders -= {path.parent for path in paths}
    for path in files:
        if path.suffix == ".ann" or options.settings.format == "brat":
            yield InputFile(path, Layout("brat"))
        elif brat_folders and path.suffix == ".txt" and path.parent in brat_folders:
            raise TawnyError(f"{path}: has no .ann file, as the texts beside it do; add or move it")
        elif (data := read_bytes(path)).startswith(ZIP_START):
            yield from (
                _open(member, name, options)
                for name, member in zip_members(data, source_name(path))
            )
        else:
            yield _open(data, named_path(path), options)


def _open(data: bytes, path: Path, options: ReadOptions) -> InputFile:
    if layout := binary_layout(data, path):
        return InputFile(path, layout, data=data)
    try:
        text = decode(data, options.settings.encoding, path)
    except BinaryFileError:
        raise unsupported_error(str(path), "this binary file") from None
    return InputFile(path, sniff(text, path, options), [Stretch(text, 1)])


def unused_label_note(label: str) -> Note:
    """Return the note that the label map renames a type which the data lacks."""
    return Note(UNUSED, "", 0, f"there is no {label} here")


def report_notes(notes: Iterable[Note]) -> None:
    """Log the first few notes of each kind as warnings, and the number of the rest."""
    seen: Counter[str] = Counter()
    for kind, source, line, detail in notes:
        seen[kind] += 1
        if seen[kind] <= MAX_NOTES_SHOWN:
            log.warning("%s%s: %s", f"{source}, line {line}: " if line else "", kind, detail)
    for kind, count in seen.items():
        if count > MAX_NOTES_SHOWN:
            log.warning("%s: %d in all, which `tawny check` lists", kind, count)


def apply_label_map(corpus: Corpus, options: ReadOptions) -> Corpus:
    """Rename the types that `read.labels` lists, and drop those that it maps to O."""
    if not options.settings.labels:
        return corpus
    spans = rename_labels(corpus.spans, options.settings.labels)
    if not options.plain_tags:
        spans = spans.filter(pl.col("label") != "O")
    spans = _settle_overlaps(spans)
    label = pl.field("label").replace(options.settings.labels)
    renamed = pl.col("rejected").list.eval(pl.element().struct.with_fields(label))
    rejected = renamed.list.filter(pl.element().struct.field("label") != "O")
    return replace(corpus, documents=corpus.documents.with_columns(rejected), spans=spans)


def _settle_overlaps(spans: pl.DataFrame) -> pl.DataFrame:
    """Drop duplicates and work out `overlapped` again, after spans were renamed or removed."""
    if not spans["overlapped"].any():
        return spans
    spans = distinct_spans(spans)
    return spans.with_columns(span_table(spans)["overlapped"])


def _note_at(corpus: Corpus, token: int, kind: str, detail: str) -> Note:
    source = corpus.documents["source"][corpus.tokens["document"][token]]
    return Note(kind, source, corpus.tokens["line"][token], detail)


def _span_notes(corpus: Corpus) -> Iterator[Note]:
    """Count the nested spans. Note each that crosses another or cuts a word, as slips do."""
    spans = corpus.spans.with_columns(crosses=crossing_mask(corpus.spans))
    if len(inner := spans.filter("overlapped", ~pl.col("crosses"))):
        detail = f"{len(inner):,} of the {len(spans):,} spans are inside another"
        yield _note_at(corpus, inner["first"][0], NESTED, detail)
    text, letter = pl.col("text"), r"[\p{Ll}\p{Lu}]"
    touches = (pl.col("start") == pl.col("end").shift()) & ~pl.col("document").is_first_distinct()
    is_in_word = touches & text.str.contains(f"^{letter}") & text.shift().str.contains(f"{letter}$")
    cuts = corpus.tokens.select(is_in_word).to_series().arg_true().cast(pl.Int64).implode()
    suspects = spans.filter(
        pl.col("crosses") | pl.col("first").is_in(cuts) | pl.col("stop").is_in(cuts)
    )
    texts = corpus.documents["text"].to_list()
    for span in corpus.add_character_offsets(suspects).iter_rows(named=True):
        mention = f"{span['label']} {excerpt(texts[span['document']][span['start'] : span['end']])}"
        if span["crosses"]:
            kind, remark = (
                CROSSING,
                "crosses a longer or earlier span; it is scored, but not learnt",
            )
        else:
            kind, remark = CUTS_WORD, "is kept; are its offsets right?"
        yield _note_at(corpus, span["first"], kind, f"{mention} {remark}")
