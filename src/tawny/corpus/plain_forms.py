"""Normalising words' Unicode and typography, for features and word counts."""

import re
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

_PLAIN_FORMS = {
    **dict.fromkeys(["``", "''", "“", "”", "„"], '"'),
    **dict.fromkeys(["‘", "’"], "'"),
    **dict.fromkeys(["‐", "‑", "–"], "-"),
    "—": "--",
    "…": "...",
    "\u00ad": "",
    **dict.fromkeys(["\0", "\1"], "\ufffd"),
}
_TYPOGRAPHY = re.compile("|".join(_PLAIN_FORMS))


def normalise_word(word: str) -> str:
    """Return a word with composed accents (NFC), straight quotes and ASCII dashes.

    An ellipsis becomes three dots and soft hyphens are removed, so the result may be empty.
    U+0000 and U+0001 become U+FFFD, and lone surrogates become question marks.
    """
    if not word.isascii():
        word = replace_surrogates(word)
        # NFC takes quadratic time on a run of combining marks, and no real word is this long.
        word = unicodedata.normalize("NFC", word) if len(word) < 1000 else word
    elif word.isalnum():
        return word
    return _TYPOGRAPHY.sub(lambda match: _PLAIN_FORMS[match[0]], word)


def normalise_words(words: "pl.Series") -> "pl.Series":
    """Return a series of words with `normalise_word` applied to each."""
    unusual = words.str.contains(r"[^\x02-\x7f]|``|''").arg_true()
    if unusual.is_empty():
        return words
    return words.clone().scatter(unusual, list(map(normalise_word, words[unusual])))


def replace_surrogates(text: str) -> str:
    """Return the text with a question mark in place of each lone surrogate.

    A lone surrogate cannot be encoded. Replacing it with one character keeps the offsets valid.
    """
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()
    return text  # A long document is not copied.
