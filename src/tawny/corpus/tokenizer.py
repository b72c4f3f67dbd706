"""Text to tokens, in the conventions of CoNLL-2003.

No token crosses white space or depends on its neighbours, so text can be cut at any space and
tokenised a block at a time. Every character but white space belongs to a token.
"""

import re

import polars as pl

from tawny.base.params import TextParams

_BLANK = r"\s\x00-\x1f\x7f-\x9f\u200b\ufeff"
# Scripts that are written without spaces: each character is a token.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[\p{{L}}\p{{N}}--[{UNSPACED}]]"
_MARKS = r"[\p{M}\u00ad\u200c\u200d]*"
_RUN = rf"(?:[0-9]+(?:[.,:/][0-9]+)+|{_LETTER}{_MARKS})"
_INITIAL = r"\p{Lu}\p{M}*"
_HYPHEN = r"[-‐‑]"
# An apostrophe stays in O'Brien, Xi'an and don't, but not before 's, 'd, 'm, 're, 've or 'll.
_INNER_APOSTROPHE = rf"['’‘](?:(?:{_LETTER}{_MARKS}){{3}}|[tT]|[aeiouAEIOU]{_MARKS}{_LETTER})"
_WORD_TAIL = rf"(?:{_RUN}|(?:{_HYPHEN}|&){_RUN}|\.[a-z0-9]|{_INNER_APOSTROPHE})*"

_PLAIN_FORMS = {
    **dict.fromkeys(["``", "''", "“", "”", "„"], '"'),
    **dict.fromkeys(["‘", "’"], "'"),
    **dict.fromkeys(["‐", "‑", "–"], "-"),
    "—": "--",
    "…": "...",
    "\u00ad": "",
}


def token_pattern(params: TextParams) -> str:
    abbreviations = [re.escape(word.rstrip(".")) for word in params.abbreviations.split()]
    alternatives = [
        r"""https?://[!#-;=?-~]*[A-Za-z0-9/=#]""",
        rf"(?:{_INITIAL}\p{{Ll}}?\.|\p{{Ll}}\.){{2,}}(?:{_HYPHEN}{_RUN}+)*",  # U.S.-led, p.m.
        rf"(?:{'|'.join([*abbreviations, _INITIAL])})\.",
        r"(?:[cdjlmn]|qu)['’‘]",  # l'Allemagne
        _RUN + _WORD_TAIL,
        r"['’‘](?:[sdmSDM]|re|ve|ll|RE|VE|LL)(?-u:\b)",
        r"\.{2,}|-{2,}|``|''",
        r"\p{Regional_Indicator}{2}",  # a flag
        rf"[^{_BLANK}](?:[\p{{M}}\p{{Emoji_Modifier}}]|\u200d\p{{Extended_Pictographic}})*",
    ]
    return "|".join(alternatives)


def has_token(text: str) -> bool:
    return bool(re.search(f"[^{_BLANK}]", text))


def split_words(texts: pl.Series, params: TextParams) -> pl.Series:
    """The tokens of all the texts, one after the other."""
    return texts.str.extract_all(token_pattern(params)).explode().drop_nulls()


def tokenize(texts: pl.Series, params: TextParams) -> pl.DataFrame:
    """One row a token: `source` (which text), `text`, and its `start` and `end` there."""
    # Each match takes the blanks before it along, so that lengths add up to offsets.
    padded = pl.col("padded").str.extract_all(rf"[{_BLANK}]*(?:{token_pattern(params)})")
    return (
        pl.DataFrame({"padded": texts}, {"padded": pl.String})
        .with_row_index("source")
        .with_columns(padded)
        .explode("padded")
        .drop_nulls()
        .select(
            "source",
            text=pl.col("padded").str.replace(rf"^[{_BLANK}]+", ""),
            end=pl.col("padded").str.len_chars().cast(pl.Int64).cum_sum().over("source"),
        )
        .with_columns(start=pl.col("end") - pl.col("text").str.len_chars())
    )


def plain(words: pl.Series) -> pl.Series:
    """Words as features and counts see them: composed accents, straight quotes, ASCII dashes."""
    return words.str.normalize("NFC").str.replace_many(_PLAIN_FORMS)
