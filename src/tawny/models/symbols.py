"""What the HMM emits: the word or, for a rare word, the narrowest class that is not rare."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tawny.models.design import Design
from tawny.models.vocabulary import Vocabulary

MIN_WORD_COUNT = 2
MIN_CLASS_COUNT = 5


def symbol_table(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Each token's possible symbols, narrowest first, from the local feature table."""
    local = next(table for table in tables if "case_context" in table)
    shape = pl.col("case_context")
    return local.select(
        word="word@-1..1",
        shape_and_suffix3=pl.concat_str(shape, "suffix3", separator=" "),
        shape_and_suffix2=pl.concat_str(shape, "suffix2", separator=" "),
        shape=shape,
        anything=pl.lit(""),
    )


def symbol_vocabulary(table: pl.DataFrame, tags: int) -> Vocabulary:
    """A class is counted over the tokens that no narrower symbol has taken."""
    names = {}
    for column in table.columns:
        least = {"word": MIN_WORD_COUNT, "anything": 0}.get(column, MIN_CLASS_COUNT)
        common = pl.col(column).is_not_null() & (pl.len().over(column) >= least)
        names[column] = table.filter(common)[column].unique().sort()
        table = table.filter(~common)
    return Vocabulary(names | {"anything": pl.Series([""])}, tags)


def emitted(design: Design) -> Design:
    """The design with each token's first symbol alone."""
    first = design.offsets[:-1]
    return Design(np.arange(len(first) + 1), design.rows[first], design.values[first], 1)
