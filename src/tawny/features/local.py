"""Features of a token and its neighbours in the sentence."""

import polars as pl

from tawny.base.arrays import per_type
from tawny.features.words import full_shape, neighbour

AFFIX_LENGTHS = (1, 2, 3, 4)
_KINDS = {
    "capitals": r"^\p{Lu}[\p{Lu}\p{M}]+$",
    "capitalised": r"^[\p{Lu}\p{Lt}][\p{Ll}\p{M}]*$",
    "small": r"^[\p{Ll}\p{M}]+$",
    "letters": r"^[\p{L}\p{M}]+$",
    "digits": r"^\p{N}+$",
    "alphanumeric": r"^[\p{L}\p{M}\p{N}]+$",
    "symbols": r"^[^\p{L}\p{N}]+$",
    "number": r"^\P{L}+$",
    "with-capital": r"\p{Lu}",
    "other": "",
}


def local_features(words: pl.DataFrame) -> pl.DataFrame:
    masked, shape = pl.col("masked"), pl.col("shape")

    def joined(*parts: pl.Expr) -> pl.Expr:
        return pl.concat_str(parts, separator=" ")

    return words.select(
        pl.col("word").alias("word@-1..1"),
        masked.alias("lower@-2..2"),
        shape.alias("shape@-2..2"),
        bigram_before=joined(neighbour(masked, -1), masked),
        bigram_after=joined(masked, neighbour(masked, 1)),
        word_before_shape=joined(neighbour(masked, -1), shape),
        shape_word_after=joined(shape, neighbour(masked, 1)),
        shape_trigram=joined(neighbour(shape, -1), shape, neighbour(shape, 1)),
        case_context=joined(
            pl.when("headline").then(pl.lit("headline")).otherwise(pl.lit("prose")),
            pl.when("opens").then(pl.lit("first")).otherwise(pl.lit("later")),
            shape,
        ),
    ).hstack(per_type(words["word"], _spelling))


def _spelling(types: pl.Series) -> pl.DataFrame:
    word = pl.col("word")
    lower, length = word.str.to_lowercase(), word.str.len_chars()
    kinds = (pl.when(word.str.contains(form)).then(pl.lit(name)) for name, form in _KINDS.items())
    return pl.DataFrame({"word": types}).select(
        *(pl.when(length >= n).then(word.str.head(n)).alias(f"prefix{n}") for n in AFFIX_LENGTHS),
        *(pl.when(length >= n).then(lower.str.tail(n)).alias(f"suffix{n}") for n in AFFIX_LENGTHS),
        full_shape=full_shape(word),
        kind=pl.coalesce(kinds),
    )
