"""Joining the spans that are to be hidden, and replacing them with placeholders."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import regex

from tawny.corpus.characters import UNSPACED
from tawny.corpus.names import fold, is_person, words_of

_IN_WORD = rf"[\w\u00ad\u200b--[{UNSPACED}]]"
# A word goes on across a hyphen, even at a line's end, and across an apostrophe but for a clitic's.
_JOINT = (
    r"[-\u2010\u2011]|(?:[-\u2010]|(?<=[-\u00ad])) ?\r?\n[ \t]{0,16}(?=\p{Ll})"
    r"|['’](?!(?i:s|d|m|ll|re|ve)\b)|&(?!#?\w{2,8};)"
)
_STEP = rf"(?:{_JOINT}){_IN_WORD}|{_IN_WORD}"
# A long word is crossed in several matches, since one would take quadratic time. The second
# pattern runs backwards.
_WORD_TAIL = regex.compile(rf"(?V1)(?:(?<={_IN_WORD}-?)(?:{_STEP})){{0,100}}+")
_WORD_HEAD = regex.compile(rf"(?rV1)(?:{_IN_WORD}(?:{_JOINT})?){{0,100}}+{_IN_WORD}")
_SPACE = regex.compile(r"[ \u00a0]|&nbsp;")
_NUMBERED = regex.compile(r"\[[^\[\]]{1,80}_\d+\]")


class Evidence(IntEnum):
    """Why a span is hidden, from the strongest reason to the weakest."""

    RULE = 0
    ENTITY = 1
    CONTEXT = 2  # It repeats a name that was found elsewhere, or follows a cue such as "Dear".
    DOUBT = 3  # The model gives it some chance of being in an entity.


class Hidden(NamedTuple):
    """A span of characters that is to be hidden.

    After merging, `name` is its text without any doubtful words at its edges.
    """

    start: int
    end: int
    label: str
    evidence: Evidence = Evidence.ENTITY
    name: str = ""


def merge_hidden(text: str, spans: Iterable[Hidden]) -> list[Hidden]:
    """Widen the spans to whole words, and join those that overlap. The result is in order.

    A span of weaker evidence than an entity also joins a span of its type that is one space away.
    """
    return [_join(text, *group) for group in _groups(text, sorted(spans))]


def _groups(text: str, spans: Sequence[Hidden]) -> Iterator[tuple[int, int, list[Hidden]]]:
    """Yield the start, the end and the members of each run of sorted spans that are joined."""
    start = end = 0
    members: list[Hidden] = []
    for span in spans:
        if members and not _continues(text, end, members[-1], span):
            yield start, end, members
            members = []
        if not members:
            # The bound keeps this linear, since no character is passed twice.
            start, end = _word_start(text, span.start, end), span.start
        members.append(span)
        if span.end > end:
            end = _word_end(text, span.end)
    if members:
        yield start, end, members


def _join(text: str, start: int, end: int, members: Sequence[Hidden]) -> Hidden:
    best = min(members, key=_rank)
    sure = [span for span in members if span.evidence < Evidence.DOUBT] or members
    name_start = start if sure[0].start == members[0].start else sure[0].start
    name_end = _word_end(text, max(span.end for span in sure))
    return Hidden(start, end, best.label, best.evidence, text[name_start:name_end])


def _word_start(text: str, position: int, bound: int) -> int:
    while (head := _WORD_HEAD.match(text, bound, position + 1)) and head.start() < position:
        position = head.start()
    return position


def _word_end(text: str, position: int) -> int:
    while (tail := _WORD_TAIL.match(text, position)) and tail.end() > position:
        position = tail.end()
    return position


def _continues(text: str, end: int, previous: Hidden, span: Hidden) -> bool:
    is_weak = max(previous.evidence, span.evidence) >= Evidence.CONTEXT
    return span.start < end or (
        is_weak and previous.label == span.label and bool(_SPACE.fullmatch(text, end, span.start))
    )


def _rank(span: Hidden) -> tuple[int, ...]:
    """The first and longest match or entity gives a group its type, and a rule wins a tie."""
    return max(span.evidence, Evidence.ENTITY), span.start, -span.end, span.evidence


class Redaction(NamedTuple):
    """A text with the spans to hide, which are in order and apart, and each one's placeholder."""

    text: str
    spans: Sequence[Hidden]
    placeholders: Sequence[str]

    @classmethod
    def of(cls, text: str, spans: Iterable[Hidden], numbered: bool = False) -> "Redaction":
        """Merge the spans, and give each `[LABEL]`, or `[LABEL_1]` and so on if `numbered`."""
        merged = merge_hidden(text, spans)
        placeholders = _number(text, merged) if numbered else [f"[{x.label}]" for x in merged]
        return cls(text, merged, placeholders)

    def apply(self) -> str:
        """Return the text with the placeholders in place of the spans."""
        parts, position = [], 0
        for span, placeholder in zip(self.spans, self.placeholders, strict=True):
            parts += [self.text[position : span.start], placeholder]
            position = span.end
        return "".join([*parts, self.text[position:]])

    def key(self) -> dict[str, Any]:
        """Return each placeholder's fullest form, and each mention's place in the redacted text."""
        names: dict[str, str] = {}
        mentions, shift = [], 0
        for span, placeholder in zip(self.spans, self.placeholders, strict=True):
            original, start = self.text[span.start : span.end], span.start + shift
            names[placeholder] = max(names.get(placeholder, ""), span.name, key=len)
            mentions.append({"start": start, "end": start + len(placeholder), "text": original})
            shift += len(placeholder) - len(original)
        return {"names": names, "mentions": mentions}

    def key_line(self, document_id: str) -> str:
        """Return the key as a line of a key file."""
        return json.dumps({"id": document_id} | self.key(), ensure_ascii=False) + "\n"


def _number(text: str, spans: Sequence[Hidden]) -> list[str]:
    """Return a placeholder for each span, which is the same for every mention of one name."""
    names = [_identity(span.name, span.label) for span in spans]
    full_names = _full_names({x for x, s in zip(names, spans, strict=True) if is_person(s.label)})
    taken, counts = set(_NUMBERED.findall(text)), Counter[str]()
    placeholders: dict[tuple[str, ...], str] = {}
    names = [full_names.get(name, name) for name in names]
    for name, span in zip(names, spans, strict=True):
        while name not in placeholders:
            counts[span.label] += 1
            # The text may have been redacted before, and its placeholders stand for other names.
            if (placeholder := f"[{span.label}_{counts[span.label]}]") not in taken:
                placeholders[name] = placeholder
    return [placeholders[name] for name in names]


def _identity(mention: str, label: str) -> tuple[str, ...]:
    """Return what a name's mentions share, whatever their case, spacing or order of words."""
    if is_person(label) and (words := words_of(mention)) and not regex.search(r"\d", mention):
        return tuple(sorted(map(fold, words)))
    return (regex.sub(r"[\W_--[@.+#]]", "", mention.casefold(), flags=regex.V1) or mention,)


def _full_names(names: Iterable[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, ...]]:
    """Map a single word to the one longer name that has it. A word that two share is left out."""
    owners: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
    for name in names:
        for word in set(name) if len(name) > 1 else ():
            owners[word,].append(name)
    return {word: found[0] for word, found in owners.items() if len(found) == 1}
