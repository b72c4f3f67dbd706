"""Compiling and running the regular expressions of rules, within limits on memory and time."""

import re
from collections.abc import Iterator
from functools import lru_cache

import regex

from tawny.io.errors import TawnyError, excerpt
from tawny.model.built_in_patterns import BUILT_IN_PATTERNS, REQUIRED_PARTS

# A search of one document may take this much CPU time, which is linear in the document's length.
BASE_SECONDS, SECONDS_PER_CHARACTER = 1.0, 5e-6
# The compiler writes out a counted repeat in full, so nested ones could exhaust the memory.
MAX_UNROLLED_SIZE = 100_000
_REFERENCE = regex.compile(rf"\(\?&({'|'.join(BUILT_IN_PATTERNS)})\)")
_SYNTAX = regex.compile(r"(?s)\\.|\[(?:\\.|[^\]\\])*+\]|\{(\d+)(?:,\d*)?\}|.")
_PATTERN_SIGNS = regex.compile(
    r"\\[dwsbDWS.]|\[[^\]]{0,20}\w-\w[^\]]{0,20}\]|\.[*+]|[\])][*+]|\{\d+(?:,\d*)?\}|\(\?"
    r"|\(\w+(?:\|\w+)+\)|^\^|^/.+/[imsx]+$"
)


def pattern_in(phrase: str) -> str | None:
    """Return the expression of a phrase such as `/INV-[0-9]+/`, with built-in ones written out."""
    if not (len(phrase) > 2 and phrase[0] == phrase[-1] == "/"):
        return None
    return _REFERENCE.sub(lambda match: f"(?-i:{BUILT_IN_PATTERNS[match[1]]})", phrase[1:-1])


def looks_like_pattern(phrase: str) -> bool:
    """Return whether a plain phrase was probably meant as a regular expression."""
    return bool(_PATTERN_SIGNS.search(phrase))


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str, ignore_case: bool = False) -> regex.Pattern[str]:
    """Compile a rule's expression.

    Raises:
        TawnyError: The expression is malformed, or is too large.
    """
    if _unrolled_size(pattern) > MAX_UNROLLED_SIZE + len(pattern):
        raise TawnyError(f"the pattern {excerpt(pattern)} has repeat counts that are too large")
    try:
        return regex.compile(pattern, regex.VERSION1 | (regex.IGNORECASE if ignore_case else 0))
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise TawnyError(f"{excerpt(pattern)} is not a valid regular expression: {error}") from None


def _unrolled_size(pattern: str) -> int:
    """Estimate the number of items in an expression, with each repeat's minimum written out."""
    groups, last = [0], 0
    for item in _SYNTAX.finditer(pattern):
        if item[0] == "(":
            groups.append(0)
        elif item[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif item[1] or item[0] == "+":
            groups[-1] += last * int((item[1] or "1")[:12])
        else:
            groups[-1], last = groups[-1] + 1, 1
    return sum(groups)


@lru_cache(maxsize=4096)
def _required_part(pattern: str) -> re.Pattern[str] | None:
    """Return the quick test of a pattern that is a built-in one as it stands today."""
    for label, part in REQUIRED_PARTS.items():
        if pattern == pattern_in(f"/(?&{label})/"):
            return re.compile(part)
    return None


def _lines_with(part: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each line that has the part."""
    end = 0
    while found := part.search(text, end):
        end = text.find("\n", found.start()) + 1 or len(text)
        yield text.rfind("\n", 0, found.start()) + 1, end


def find_matches(pattern: regex.Pattern[str], text: str, label: str) -> list[tuple[int, int]]:
    """Return the start and end of each match that is not empty.

    Raises:
        TawnyError: The search ran out of time. The message names the rule by its `label`.
    """
    required = _required_part(pattern.pattern)
    seconds = BASE_SECONDS + SECONDS_PER_CHARACTER * len(text)
    try:
        return [
            match.span()
            for start, end in (_lines_with(required, text) if required else [(0, len(text))])
            # The limit counts every thread's time, so the GIL is kept, which soon stops the others.
            for match in pattern.finditer(text, start, end, concurrent=False, timeout=seconds)
            if match.end() > match.start()
        ]
    except (TimeoutError, MemoryError):
        raise TawnyError(
            f"the pattern {excerpt(pattern.pattern)} for {label} was stopped, since it takes too "
            f"long on a text of {len(text):,} characters; avoid a repeat inside a repeat, as in "
            "(a+)+, and bound the others, as in .{0,80}"
        ) from None
