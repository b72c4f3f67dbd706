"""From a file's bytes to the reader of its format."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from tawny.config.choices import Format
from tawny.config.params import Params
from tawny.corpus.building import from_texts
from tawny.corpus.tables import Corpus
from tawny.formats.conll.columns import read_rows
from tawny.formats.conll.rows import csv_rows, plain_rows
from tawny.formats.conll.small_files import SmallFile, read_small_files
from tawny.formats.detection import labelled_format
from tawny.formats.muc import read_muc
from tawny.formats.records.json_records import json_records
from tawny.formats.records.labelled import read_records
from tawny.formats.records.tables import PARQUET_START, parquet_records, table_records
from tawny.formats.records.token_files import TokenFile, read_token_files
from tawny.formats.texts import Texts
from tawny.formats.unsupported import unsupported
from tawny.io.errors import TawnyError
from tawny.io.text import BinaryFileError, decode

ZIP_START = b"PK\x03\x04"
MAX_ZIP_BYTES = 2**32
# What lies beside labelled files, and is none of them.
ABOUT_FILES = re.compile(r"(?i)(?:readme|licen[cs]e|copying)(?:\.(?:txt|md|rst))?|.*\.conf")

Part = Texts | SmallFile | TokenFile | Corpus


def read_file(data: bytes, source: str, params: Params) -> Iterator[Part]:
    """A labelled file, or each of those in a zip."""
    members = zip_members(data, source) if data.startswith(ZIP_START) else [(source, data)]
    for name, content in members:
        if content.startswith(PARQUET_START):
            yield read_records(parquet_records(content, name), name, params)
            continue
        try:
            text = decode(content, params.read.encoding, name)
        except BinaryFileError:
            raise unsupported(name, "this binary file") from None
        small = SmallFile.of(text, name, params)
        yield small or read_text_as(labelled_format(text, name, params.read), text, name, params)


def read_text_as(form: Format, text: str, source: str, params: Params) -> Part:
    if form == "muc":
        return read_muc(text, source)
    if form == "jsonl":
        return read_records(json_records(text), source, params)
    if form == "table":
        return read_records(table_records([text], source, params.read), source, params)
    return read_columns(form, text, source, params, tagged=True)


def read_columns(form: Format, text: str, source: str, params: Params, tagged: bool) -> Corpus:
    if form == "brat":
        raise TawnyError(f"{source}: brat data is read from an .ann file beside its text")
    rows = csv_rows(text, source) if form == "csv" else plain_rows(text)
    return read_rows(rows, source, params, tagged)


def as_corpus(read: Part, params: Params) -> Corpus:
    if isinstance(read, Corpus):
        return read
    if isinstance(read, SmallFile):
        return read_small_files([read], params, tagged=True)
    if isinstance(read, TokenFile):
        return read_token_files([read], params)
    corpus = from_texts(read.documents, params.text)
    return replace(corpus, notes=tuple(read.notes), unread=read.unread)


def zip_members(data: bytes, source: str) -> list[tuple[str, bytes]]:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = [PurePosixPath(x.filename) for x in archive.infolist() if not x.is_dir()]
        if any(name.suffix == ".xml" for name in names):
            raise unsupported(source, "office documents or XML (save a spreadsheet as CSV)")
        if any(name.suffix == ".ann" for name in names):
            raise TawnyError(f"{source}: brat's files are read from a folder; unpack them")
        if sum(entry.file_size for entry in archive.infolist()) > MAX_ZIP_BYTES:
            raise TawnyError(f"{source}: it holds over {MAX_ZIP_BYTES >> 30} GB; unpack it")
        return [
            (str(Path(source, name)), archive.read(str(name)))
            for name in sorted(names)
            if not name.name.startswith(".") and not ABOUT_FILES.fullmatch(name.name)
        ]
    except TawnyError:
        raise
    except Exception as error:  # Each compression library has errors of its own.
        raise TawnyError(f"{source}: this zip cannot be read: {error}") from None
