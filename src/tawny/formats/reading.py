"""Labelled files in any supported format, as one corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from tawny.base.console import log
from tawny.base.errors import TawnyError, excerpt
from tawny.base.files import files_under, read_text
from tawny.base.params import Format, Params
from tawny.corpus.building import from_texts
from tawny.corpus.tables import Corpus, Note, concatenate, span_table
from tawny.formats.brat import read_brat
from tawny.formats.columns import read_rows
from tawny.formats.detection import labelled_format
from tawny.formats.folder import is_annotated_text
from tawny.formats.jsonl import read_jsonl
from tawny.formats.muc import read_muc
from tawny.formats.rows import csv_rows, plain_rows

OVERLAPPING = "overlapping span"
NOTES_SHOWN = 5  # of each kind


def read_labelled(paths: Sequence[Path], params: Params) -> Corpus:
    """Read files, and folders of files."""
    corpora = []
    for path in corpus_files(paths):
        if path.suffix == ".ann" or params.read.format == "brat":
            document, notes = read_brat(path, params.read.encoding)
            corpus = replace(from_texts([document], params.text), notes=tuple(notes))
        else:
            text = read_text(path, params.read.encoding)
            corpus = parse(text, labelled_format(text, path, params.read), path, params)
        corpora.append(_noting_overlaps(_relabelled(corpus, params), path))
    return concatenate(corpora)


def corpus_files(paths: Sequence[Path]) -> list[Path]:
    """Each brat document once, by its .ann file, and without brat's configuration files."""
    files = [file for path in paths for file in files_under(path)]
    files = [file.with_suffix(".ann") if is_annotated_text(file) else file for file in files]
    return [file for file in dict.fromkeys(files) if file.suffix != ".conf"]


def parse(
    text: str, form: Format, source: Path | str, params: Params, tagged: bool = True
) -> Corpus:
    if form == "muc":
        return read_muc(text, source, params)
    if form == "jsonl":
        return read_jsonl(text, source, params, tagged)
    if form == "brat":
        raise TawnyError(f"{source}: brat data is read from an .ann file beside its text")
    rows = csv_rows(text, source) if form == "csv" else plain_rows(text)
    return read_rows(rows, source, params, tagged)


def report_notes(notes: Sequence[Note]) -> None:
    seen: Counter[str] = Counter()
    for kind, source, line, detail in notes:
        seen[kind] += 1
        if seen[kind] <= NOTES_SHOWN:
            log.warning("%s%s: %s", f"{source}, line {line}: " if line else "", kind, detail)
    for kind, count in seen.items():
        if count > NOTES_SHOWN:
            log.warning("%s: %d in all, which `tawny check` lists", kind, count)


def _relabelled(corpus: Corpus, params: Params) -> Corpus:
    if not params.read.labels:
        return corpus
    spans = corpus.spans.with_columns(pl.col("label").replace(params.read.labels))
    if params.model.scheme != "plain":
        spans = spans.filter(pl.col("label") != "O")
    return replace(corpus, spans=span_table(spans))


def _noting_overlaps(corpus: Corpus, path: Path) -> Corpus:
    if not corpus.spans["overlapped"].any():
        return corpus
    notes = []
    for span in corpus.locate(corpus.spans.filter("overlapped")).iter_rows(named=True):
        text = corpus.documents["text"][span["document"]][span["start"] : span["end"]]
        detail = f"dropped {span['label']} {excerpt(text)}, for a longer or earlier span"
        source = path.with_suffix(".txt") if path.suffix == ".ann" else path
        notes.append(Note(OVERLAPPING, str(source), corpus.tokens["line"][span["first"]], detail))
    return replace(corpus, notes=(*corpus.notes, *notes))
