"""Reading, writing and merging knowledge files.

Knowledge is what needs no labels: clusters, classes, vectors, usual spellings and gazetteers. A
model's file holds its knowledge too, so training can reuse ("borrow") that of either kind of file.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from tawny.english.shipped import ENGLISH_FILE, resolve_model_path
from tawny.io.console import log
from tawny.knowledge.gathering import KnowledgeTables, template_table
from tawny.knowledge.lookup import Knowledge, Table
from tawny.knowledge.merging import merge_knowledge
from tawny.knowledge.parts import NARROW
from tawny.model.archive import FORMAT_VERSION, KNOWLEDGE, naming_bad_file, unpack_knowledge
from tawny.model.container import write_container
from tawny.model.provenance import Provenance
from tawny.runtime.arrays import Array
from tawny.runtime.arrow import to_arrow

# The shipped English knowledge is not merged in if the other knowledge already has vectors for more
# than this share of its words.
MAX_SHARE_COVERED = 0.9


def pack_knowledge(
    knowledge: Knowledge, threads: int = 1, provenance: Provenance | None = None
) -> bytes:
    """Return the bytes of a knowledge file, which is a model's file without settings or stages."""
    manifest = {"format_version": FORMAT_VERSION, "provenance": provenance or {}}
    return write_container(manifest, {KNOWLEDGE: knowledge.arrays}, threads)


def resolve_knowledge_paths(names: Iterable[str | Path]) -> list[Path]:
    """Turn `english` into the shipped model and drop `none`, unless files have those names."""
    paths = dict.fromkeys(map(resolve_model_path, names))
    return [path for path in paths if str(path) != "none" or path.is_file()]


def merge_borrowed(
    tables: KnowledgeTables, paths: Sequence[Path], base: Path | None = None
) -> Knowledge:
    """Merge the knowledge of these files into the tables, and index the result.

    One of the files may be the `base` model, whose knowledge is then kept as it is.
    """
    if list(paths) == [ENGLISH_FILE] and all(table.is_empty() for table in tables):
        return unpack_knowledge(ENGLISH_FILE.read_bytes())  # It is stored with its index.
    borrowed = [read_knowledge(path) for path in paths if path not in (ENGLISH_FILE, base)]
    tables = merge_knowledge([tables, *borrowed], read_knowledge(base) if base else None)
    if ENGLISH_FILE in paths and base != ENGLISH_FILE:
        english = read_knowledge(ENGLISH_FILE)
        if _covers(tables, english):
            log.info("`english` is not added, since the other knowledge has its words already.")
        else:
            tables = merge_knowledge([tables, english])
    return tables.indexed()


def _covers(tables: KnowledgeTables, english: KnowledgeTables) -> bool:
    """Return whether the tables have vectors for nearly all the words of the shipped model."""
    if NARROW not in tables.clusters:
        return False
    with_vectors = tables.clusters.drop_nulls(NARROW)["word"].implode()
    covered = english.clusters["word"].is_in(with_vectors).sum()
    return covered > MAX_SHARE_COVERED * len(english.clusters)


def read_knowledge(path: Path) -> KnowledgeTables:
    """Read a file's knowledge, without any CRF++ template, which is specific to its model."""
    data = path.read_bytes()
    with naming_bad_file(path, "tawny model or knowledge file"):
        return knowledge_tables(unpack_knowledge(data))._replace(template=template_table([]))


def knowledge_tables(knowledge: Knowledge) -> KnowledgeTables:
    """Turn indexed knowledge back into tables. This is the inverse of `KnowledgeTables.indexed`."""
    tables = {"template": template_table(knowledge.template)}
    for name, empty in KnowledgeTables()._asdict().items():
        if name not in tables and knowledge.table(name).size:
            tables[name] = _to_frame(knowledge.table(name), empty.columns[0], tables)
    return KnowledgeTables(**tables)


def _to_frame(table: Table, key: str, earlier: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """Convert a table to a frame whose first column is `key`, given the frames converted so far."""
    columns = {key: pl.Series(to_arrow(table.key_strings))}
    for name in table.columns(""):
        if name == "spelling":
            columns[name] = _gather(earlier["clusters"]["word"], table.numbers(name))
        elif table.has(f"{name}/rows"):
            vectors, indices = table.vectors(name)
            columns[name] = _gather(pl.Series(vectors), indices)
        elif table.has(f"{name}/codes"):
            categories, codes = table.categories(name)
            columns[name] = _gather(pl.Series(categories, dtype=pl.String), codes)
        elif name != "keys":
            columns[name] = pl.Series(table.numbers(name))
    return pl.DataFrame(columns)


def _gather(values: pl.Series, indices: Array) -> pl.Series:
    """Return the values at these indices, with null for the index -1."""
    return values.gather(pl.Series(indices.astype(np.int64)).replace(-1, None))
