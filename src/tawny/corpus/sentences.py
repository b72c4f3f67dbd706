"""Where sentences start in raw text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import sentencex

from tawny.config.reading import TextParams
from tawny.corpus.line_breaks import block_starts
from tawny.io.console import log

# sentencex has rules for these. For any other it takes a related language's, or English's.
LANGUAGES = (
    "am ar bg bn ca da de el en es fi fr gu hi hy it ja kk kn ml mr my nl pa pl pt ru sk ta te uk"
)
# Each pattern starts with a set of characters, which Python finds far faster than anything else.
# sentencex never splits between a pair of quotes or brackets, even if one is a stray. So it sees
# no quotes and no closing brackets. Opening quotes are then given back to their sentences.
_QUOTES = re.compile(
    r"""["'”’»)\]}」』`](?:(?<![’'])|(?<=[.!?。！？][’'])|(?<=[.!?。！？].[’'])|(?<=')')"""
)
_OPENERS = "\"'`“‘«(["
_BEFORE_SPEAKER = re.compile(r"""[?!]["'”’»]+\s+[a-z]\Z""")  # "Why?" she asked
# sentencex is slower than linear on a text with many brackets, so it is given this much at a time.
_WINDOW = 20_000
_WORD_REACH = 40


def note_language(language: str) -> None:
    if language not in LANGUAGES.split():
        log.warning(
            "text.language=%s has no sentence rules of its own, so it takes those of English or "
            "of a related language. text.abbreviations adds to them.",
            language,
        )


def sentence_starts(text: str, params: TextParams) -> list[int]:
    """Character offsets, ascending."""
    visible = _QUOTES.sub(lambda quotes: " " * len(quotes[0]), text)
    blocks = [0]
    if not text.isprintable():
        visible = visible.replace("\r", " ").replace("\n", " ")
        blocks += block_starts(text)
    starts = [
        start + offset
        for start, end in pairwise([*blocks, len(text)])
        for offset in _starts_in(visible[start:end], params.language)
        if not offset or not _follows_abbreviation(visible, start + offset, params.abbreviations)
    ]
    return [0] + [
        _with_openers(text, start)
        for before, start in pairwise(starts)
        if not (
            text[start : start + 1].islower() and _BEFORE_SPEAKER.search(text, before, start + 1)
        )
    ]


def _with_openers(text: str, start: int) -> int:
    """The start of the quotes and brackets between it and a space."""
    first = start
    while first and text[first - 1] in _OPENERS:
        first -= 1
    if first == start or text[start : start + 1] in tuple(_OPENERS):
        return start
    return first if not first or text[first - 1].isspace() else start


def _follows_abbreviation(text: str, start: int, abbreviations: str) -> bool:
    """After one of its own, sentencex splits only before a word such as The. Ours do the same."""
    before = text[max(start - _WORD_REACH, 0) : start].split()
    if not before or before[-1].lstrip("([‘'“«") not in _with_stops(abbreviations):
        return False
    word = re.split(r"\W", text[start : start + _WORD_REACH], maxsplit=1)[0]
    return len(sentencex.get_sentence_boundaries("en", f"Ask Dr. {word} now")) == 1


@lru_cache
def _with_stops(abbreviations: str) -> frozenset[str]:
    return frozenset(word.rstrip(".") + "." for word in abbreviations.split())


def _starts_in(paragraph: str, language: str) -> Iterator[int]:
    yield 0
    position = 0
    while position < len(paragraph):
        found = sentencex.get_sentence_boundaries(
            language, paragraph[position : position + _WINDOW]
        )
        starts = [position + sentence["start_index"] for sentence in found[1:]]
        yield from starts
        # The window may have cut its last sentence short, so the next one starts there.
        unfinished = starts and position + _WINDOW < len(paragraph)
        position = starts[-1] if unfinished else position + _WINDOW
