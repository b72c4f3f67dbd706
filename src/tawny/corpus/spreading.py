"""Finding the other mentions of the names that were found in a document."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise

import regex

from tawny.corpus.characters import UNSPACED
from tawny.corpus.names import WORD, fold, is_person, may_be_person, words_of
from tawny.corpus.redaction import Evidence, Hidden

MAX_JOINED_LETTERS = 40  # A longer word is not taken for several parts of a name.
MIN_PART_WITH_INITIALS = 4
MAX_INITIALS = 2
MAX_UNSPACED_NAME = 12
_TITLES = frozenset(["mr", "mrs", "ms", "dr", "prof", "sir", "jr", "sr", "hi", "dear", "the"])
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]").match
# One of these beside a word shows that it is in an address, a path or a file's name.
_JOINED_BEFORE = regex.compile(r"(?<=[\d_@/\\#=]|\w\.)").match
_JOINED_AFTER = regex.compile(r"[\d_@/\\\p{Lu}]|\.\w|(?:-\w{1,30}+){1,6}\.\w").match


def spread_names(
    text: str, found: Iterable[Hidden], is_everyday: Callable[[str], bool]
) -> Iterator[Hidden]:
    """Yield each word that repeats a part of a person's name, or another name of one word.

    A type that is not known to be for something else is taken to be for people.

    Args:
        text: The document.
        found: The spans that were found in it.
        is_everyday: Says whether a lower-case word is an everyday one, as "will" is. Such a word is
            hidden only if it has a capital, is in the whole name, or is in a file's name.
    """
    mentions = dict.fromkeys((text[x.start : x.end], x.label, x.evidence) for x in found)
    parts = _name_parts(mentions, is_everyday)
    pairs = {" ".join(pair) for x, _, _ in mentions for pair in pairwise(words_of(x.lower()))}
    if not parts:
        return
    people = {part: label for part, label in parts.items() if may_be_person(label)}
    sizes = sorted({len(x) for x in parts if _IS_UNSPACED(x) and len(x) <= MAX_UNSPACED_NAME})

    @cache
    def label_of(word: str) -> str | None:
        key = fold(word)
        if key in parts:
            return parts[key]
        label = _joined_parts(key, people) if people else None
        return None if label is None or is_everyday(word.lower()) else label

    previous = Hidden(0, -2, "")
    for match in WORD.finditer(text, concurrent=False):
        word = match[0]
        if sizes and _IS_UNSPACED(word):
            yield from _inside_unspaced(word, match.start(), parts, sizes)
        elif label := label_of(word):
            start, end = match.span()
            span = Hidden(start, end, label, Evidence.CONTEXT)
            if not may_be_person(label):
                yield from [] if is_everyday(word.lower()) else [span]
            elif not (word.islower() and is_everyday(word)) or _is_joined(text, start, end):
                yield span
            elif start == previous.end + 1 and text[previous.start : end] in pairs:
                yield from (previous, span)  # This is a whole name in lower case, as "will rose".
            previous = span if may_be_person(label) else previous


def _is_joined(text: str, start: int, end: int) -> bool:
    return bool(_JOINED_BEFORE(text, start) or _JOINED_AFTER(text, end))


def _name_parts(
    mentions: Iterable[tuple[str, str, Evidence]], is_everyday: Callable[[str], bool]
) -> dict[str, str]:
    """Return the type of each folded word that is to be hidden throughout."""
    parts: dict[str, str] = {}
    for mention, label, evidence in sorted(mentions, key=lambda item: item[2]):
        words = words_of(mention)
        if evidence == Evidence.RULE and not is_person(label):
            continue  # Such a rule has matched wherever its author meant it to.
        if words != [mention] and not may_be_person(label):
            continue
        for word in words:
            is_sure = evidence < Evidence.DOUBT and not word.islower()
            is_name = len(word) > 1 and fold(word) not in _TITLES
            if is_name and (is_sure or not is_everyday(word.lower())):
                parts.setdefault(fold(word), label)
                parts.setdefault(fold(word.lower().translate(_UMLAUTS)), label)
    return parts


def _joined_parts(word: str, parts: dict[str, str]) -> str | None:
    """Return the type of a word such as "trenner" or "tobiasrenner", which holds a name's part."""
    if len(word) > MAX_JOINED_LETTERS:
        return None
    for cut in range(1, len(word)):
        for part, rest in ((word[:cut], word[cut:]), (word[cut:], word[:cut])):
            has_initials = len(rest) <= MAX_INITIALS and len(part) >= MIN_PART_WITH_INITIALS
            if part in parts and (has_initials or rest in parts):
                return parts[part]
    return None


def _inside_unspaced(
    run: str, base: int, parts: dict[str, str], sizes: Iterable[int]
) -> Iterator[Hidden]:
    for size in sizes:
        for start in range(len(run) - size + 1):
            if label := parts.get(fold(run[start : start + size])):
                yield Hidden(base + start, base + start + size, label, Evidence.CONTEXT)
