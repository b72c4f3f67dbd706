"""Building a corpus from raw text with character spans, or from tokens that are already split."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tawny.config.reading import TextParams
from tawny.corpus.characters import BLANKS
from tawny.corpus.given import InputRecord
from tawny.corpus.plain_forms import replace_surrogates
from tawny.corpus.segmentation import joined_offsets, segment
from tawny.corpus.tables import DOCUMENTS, SPANS, TOKENS, Corpus, Note, span_table
from tawny.runtime.arrays import Ints, concat_ranges, run_offsets
from tawny.runtime.coded import map_distinct

BLANK_TOKEN = "blank token"
UNKNOWN_LABEL = "\0unknown"  # Spans over unknown tokens have this, until `move_unknown_spans`.


class Span(NamedTuple):
    """An entity in characters. Its last three fields are explained in `tables.SPANS`."""

    start: int
    end: int
    label: str
    optional: bool = False
    alt: str | None = None
    other_labels: tuple[str, ...] = ()


class Markup(NamedTuple):
    """A document as its MUC file has it, without the entity tags."""

    text: str
    anchors: list[int]  # Offsets in the document's text alternate with their matches in `text`.


class Document(NamedTuple):
    """A raw text with any spans, and where it came from."""

    id: str
    text: str
    spans: Sequence[Span] = ()
    # Each pair is an offset and the file's line there. By default the text's own lines count.
    lines: Sequence[tuple[int, int]] = ()
    source: str = ""
    markup: Markup | None = None
    record: InputRecord | None = None
    unknown: Sequence[tuple[int, int]] = ()  # These two are explained in `tables.DOCUMENTS`.
    rejected: Sequence[Span] = ()


def from_texts(documents: Sequence[Document], params: TextParams) -> Corpus:
    """Tokenise texts and split them into sentences. Both kinds of boundary give way to spans."""
    texts = [document.text for document in documents]
    bases = np.array(joined_offsets(texts))
    with_bases = list(zip(documents, bases.tolist(), strict=False))
    rows = [
        (
            base + span.start,
            base + span.end,
            replace_surrogates(span.label),
            *span[3:5],
            list(span.other_labels),
        )
        for document, base in with_bases
        for span in document.spans
    ]
    split = segment(texts, params, cuts=sorted({edge for row in rows for edge in row[:2]}))

    schema: dict[str, Any] = {"start": pl.Int64, "end": pl.Int64, "label": pl.String}
    spans = pl.DataFrame(
        rows, schema | {name: SPANS[name] for name in Span._fields[3:]}, orient="row"
    )
    starts, ends = split.starts, split.ends
    first = starts.searchsorted(spans["start"])
    stop = starts.searchsorted(spans["end"])
    starts_sentence = np.zeros(len(starts) + 1, bool)
    starts_sentence[split.sentence_offsets] = True
    starts_sentence[concat_ranges(first + 1, stop)] = False

    document_of_token = bases.searchsorted(starts, side="right") - 1
    tokens = {
        "document": document_of_token,
        "sentence": np.cumsum(starts_sentence[:-1]) - 1,
        "text": pl.Series(split.words.strings, dtype=pl.String).gather(split.words.codes),
        "start": starts - bases[document_of_token],
        "end": ends - bases[document_of_token],
        "line": _source_lines(with_bases, starts),
        "extra": pl.repeat(None, len(document_of_token), dtype=TOKENS["extra"], eager=True),
    }
    return replace(
        without_tokens(documents),
        tokens=pl.DataFrame(tokens, TOKENS),
        spans=span_table(spans.with_columns(first=first, stop=stop)),
    )


def without_tokens(documents: Sequence[Document]) -> Corpus:
    """Return a corpus of the texts alone, with no tokens and so with no spans."""
    texts = [replace_surrogates(document.text) for document in documents]
    ids = [document.id for document in documents]
    sources = [document.source for document in documents]
    table = _document_table(
        ids, texts, sources, [document.markup for document in documents], raw=True
    )
    if any(document.unknown or document.rejected for document in documents):
        table = table.with_columns(
            _range_column(name, documents) for name in ("unknown", "rejected")
        )
    records = [document.record for document in documents]
    return Corpus(table, TOKENS.to_frame(), SPANS.to_frame(), records)


def drop_blank_tokens(
    tokens: pl.DataFrame, spans: pl.DataFrame, sources: Sequence[str]
) -> tuple[pl.DataFrame, pl.DataFrame, list[Note]]:
    """Drop and note the tokens that are only white space. `sources` has each document's file."""
    is_word = map_distinct(tokens["text"], lambda types: types.str.contains(f"[^{BLANKS}]"))
    if is_word.all():
        return tokens, spans, []
    blanks = tokens.filter(~is_word)
    files = pl.Series("source", list(map(replace_surrogates, sources)))[blanks["document"]]
    by_file = blanks.group_by(files, maintain_order=True).agg(
        pl.first("document", "line"), pl.len()
    )
    notes = [
        Note(
            BLANK_TOKEN,
            sources[document],
            line,
            f"{count:,} from here on are taken for white space",
        )
        for _, document, line, count in by_file.rows()
    ]
    new_row = pl.Series(np.append(0, is_word.cum_sum()), dtype=pl.Int64)
    moved = spans.with_columns(first=new_row[spans["first"]], stop=new_row[spans["stop"]])
    is_empty = moved["first"] == moved["stop"]
    for first, label in spans.filter(is_empty, pl.col("label") != UNKNOWN_LABEL)[
        "first", "label"
    ].rows():
        detail = f"dropped a {label} that holds nothing else"
        notes.append(
            Note(BLANK_TOKEN, sources[tokens["document"][first]], tokens["line"][first], detail)
        )
    tokens = tokens.filter(is_word).with_columns(pl.col("sentence").rle_id())
    return tokens, moved.filter(~is_empty), notes


def from_tokens(
    ids: Sequence[str],
    sources: Sequence[str],
    tokens: pl.DataFrame,
    spans: pl.DataFrame,
    records: Sequence[InputRecord | None],
) -> Corpus:
    """Build a corpus from tokens. A document's text is its tokens, with a sentence on each line.

    `tokens` has the columns `document`, `sentence`, `text`, `line` and `extra`. `ids`, `sources`
    and `records` have an item for each document.
    """
    sentences, documents = (run_offsets(tokens[n].to_numpy()) for n in ("sentence", "document"))
    lengths = tokens["text"].str.len_chars().to_numpy().astype(np.int64)
    starts = np.cumsum(lengths + 1) - lengths - 1
    bases = starts[documents[:-1]]
    starts -= np.repeat(bases, np.diff(documents))
    tokens = tokens.with_columns(start=starts, end=starts + lengths)
    ends_line = np.zeros(len(tokens), np.int32)
    ends_line[sentences[1:] - 1] = 1
    whole = (tokens["text"] + pl.Series([" ", "\n"])[ends_line]).str.join("").item()
    texts, edges = [""] * len(ids), pairwise([*bases.tolist(), len(whole)])
    for number, (start, end) in zip(tokens["document"][documents[:-1]], edges, strict=True):
        texts[number] = whole[start : end - 1]
    return Corpus(
        _document_table(ids, texts, sources, [None] * len(ids), raw=False),
        tokens.select(TOKENS.names()).cast(TOKENS),
        span_table(spans),
        records,
    )


def move_unknown_spans(corpus: Corpus) -> tuple[Corpus, pl.DataFrame]:
    """Turn the spans that have UNKNOWN_LABEL into `unknown` ranges, and return those spans too."""
    is_unknown = corpus.spans["label"] == UNKNOWN_LABEL
    if not is_unknown.any():
        return corpus, corpus.spans.clear()
    unknown = corpus.add_character_offsets(corpus.spans.filter(is_unknown))
    ranges = unknown.group_by("document").agg(ranges=pl.struct("start", "end"))
    documents = (
        corpus.documents.with_columns(document=pl.int_range(pl.len()))
        .join(ranges, on="document", how="left", maintain_order="left")
        .with_columns(unknown=pl.coalesce(pl.concat_list("unknown", "ranges"), "ranges", "unknown"))
        .select(DOCUMENTS.names())
    )
    return replace(corpus, documents=documents, spans=corpus.spans.filter(~is_unknown)), unknown


def _range_column(name: str, documents: Sequence[Document]) -> pl.Series:
    lists = [
        [dict(zip(Span._fields[:3], item, strict=False)) for item in getattr(document, name)]
        for document in documents
    ]
    return pl.Series(name, lists, DOCUMENTS[name])


def _document_table(
    ids: Sequence[str],
    texts: Sequence[str],
    sources: Sequence[str],
    markups: Sequence[Markup | None],
    raw: bool,
) -> pl.DataFrame:
    columns = {
        "id": list(map(replace_surrogates, ids)),
        "split": [""] * len(ids),
        "text": texts,
        "source": list(map(replace_surrogates, sources)),
        "raw": [raw] * len(ids),
        "markup": [markup and markup.text for markup in markups],
        "anchors": [markup and markup.anchors for markup in markups],
    } | {name: [None] * len(ids) for name in ("labelled_for", "unknown", "rejected")}
    return pl.DataFrame(columns, DOCUMENTS)


def _source_lines(with_bases: list[tuple[Document, int]], starts: Ints) -> Ints:
    offsets, lines = [], []
    for document, base in with_bases:
        breaks = enumerate(re.finditer("\n", document.text), start=2)
        for offset, line in document.lines or [(0, 1), *((at.end(), n) for n, at in breaks)]:
            offsets.append(base + offset)
            lines.append(line)
    return np.array(lines, np.int64)[np.searchsorted(offsets, starts, side="right") - 1]
