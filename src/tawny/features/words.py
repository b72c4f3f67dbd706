"""The view of the tokens that every family starts from."""

import polars as pl

from tawny.base.arrays import per_type
from tawny.base.console import log
from tawny.corpus.partition import scopes
from tawny.corpus.tokenizer import plain
from tawny.features.knowledge import CAPITAL


def word_table(tokens: pl.DataFrame, window: int) -> pl.DataFrame:
    """Each token's `sentence` and `scope`, and its forms.

    `headline` marks sentences without a small letter, whose capitals tell nothing.
    """
    return (
        tokens.select("sentence", "extra", scope=scopes(tokens, window))
        .hstack(per_type(tokens["text"], _forms))
        .with_columns(
            opens=pl.col("sentence").is_first_distinct(),
            headline=~pl.col("has_small").any().over("sentence"),
        )
    )


def note_windows(tokens: pl.DataFrame, window: int) -> None:
    if long_documents := (tokens["document"].unique_counts() > window).sum():
        log.info(
            "Documents, or files without document marks, of more than %d tokens: %d. "
            "Non-local features see them in windows of about that size (features.window).",
            *(window, long_documents),
        )


def neighbour(value: pl.Expr, offset: int) -> pl.Expr:
    """The value at a token's offset within its sentence, and the empty string beyond the edge."""
    sentence = pl.col("sentence")
    inside = sentence.shift(-offset) == sentence
    return pl.when(inside).then(value.shift(-offset)).otherwise(pl.lit(""))


def full_shape(word: pl.Expr) -> pl.Expr:
    """X for a capital, x for a small letter, o for a letter without case and d for a digit."""
    return (
        word.str.replace_all(r"\p{M}", "")
        .str.replace_all(r"\p{Ll}", "x")
        .str.replace_all(r"[\p{Lu}\p{Lt}]", "X")
        .str.replace_all(r"[\p{Lo}\p{Lm}]", "o")
        .str.replace_all(r"\p{N}", "d")
    )


def _forms(types: pl.Series) -> pl.DataFrame:
    word = pl.col("word")
    return pl.DataFrame({"word": plain(types)}).with_columns(
        lower=word.str.to_lowercase(),
        masked=word.str.to_lowercase().str.replace_all(r"\p{Nd}", "0"),
        shape=full_shape(word).str.replace_all("(X)X+|(x)x+|(o)o+|(d)d+", "${1}${2}${3}${4}"),
        capitalised=word.str.contains(CAPITAL),
        has_small=word.str.contains(r"\p{Ll}"),
    )
