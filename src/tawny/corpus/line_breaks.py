"""Which line ends and tabs part the text, as in a list or a table, and which only wrap prose."""

import re
from collections.abc import Iterator

# Prose is wrapped at about this many bytes at least, and characters at most.
NARROWEST, WIDEST = 28, 200
# A wrapped line, with the next word, is at least this share of the longer line beside it.
FULL = 0.8
_LINE_ENDS = "\r\n\f\v\x85\u2028\u2029"
_ONE_LINE_END = ("\n", "\r\n", "\r", "\x85", "\u2028")
_TAB = re.compile(r"\t(?<=[^\s]\t)\s*|\t(?<=[^\s] \t)\s*")
_COMMA_WITHOUT_CASE = re.compile("[，、。]")


def block_starts(text: str) -> Iterator[int]:
    """Where text starts that is sure to belong to a new sentence, in order."""
    start, end, before, last = 0, 0, "", ""
    for separator in "\x1c\x1d\x1e":  # They are white space, and `splitlines` would break at them.
        text = text.replace(separator, "\x1f")
    for whole in text.splitlines(keepends=True):
        if words := whole.strip():
            is_next = text[end:start] in _ONE_LINE_END
            if last and not (is_next and _wraps(before, last, words)):
                yield start
            if "\t" in whole:
                yield from (start + tab.end() for tab in _TAB.finditer(whole.rstrip()))
            before, last, end = last, words, start + len(whole.rstrip(_LINE_ENDS))
        start += len(whole)


def _wraps(before: str, line: str, after: str) -> bool:
    if "\t" in line or "\t" in after:
        return False
    if after[0].islower():
        return True
    if len(line) > WIDEST:
        return False
    with_next_word = f"{line} {after.split(maxsplit=1)[0]}"
    widths = (len(other) for other in (before, after) if len(other) <= WIDEST)
    if len(with_next_word.encode()) < NARROWEST or len(with_next_word) < FULL * max(
        widths, default=0
    ):
        return False
    return _is_prose(line) or _is_prose(after)


def _is_prose(line: str) -> bool:
    """A name may hold small words, but only short ones, such as `of` and `van der`."""
    words = line.split()
    if len(words) > 7 or _COMMA_WITHOUT_CASE.search(line):
        return True
    return any(word.islower() and len(word) > 3 and word[0].isalpha() for word in words)
