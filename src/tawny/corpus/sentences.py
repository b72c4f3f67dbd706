"""Where sentences start in raw text."""

import re

import sentencex

_PARAGRAPH_BREAK = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]|[\f\u2029]")
# sentencex never splits between a pair of quotes, so it is not shown them. The opening ones are
# then given back to the sentence that they start.
_QUOTES = re.compile(r"""(?<=[.!?。！？])["'”’»)\]」』]+|["”»`]|''""")
_OPENERS = re.compile(r"""(?<!\S)["'`“‘«(\[]+""")
_BEFORE_SPEAKER = re.compile(r"""[?!]["'”’»]+\s+(?=[a-z])""")  # "Why?" she asked
_LINE_ENDS = str.maketrans("\r\n", "  ")


def sentence_starts(text: str, language: str) -> list[int]:
    """Character offsets, ascending. A blank line ends a sentence; a single line end does not."""
    visible = _QUOTES.sub(lambda quotes: " " * len(quotes[0]), text).translate(_LINE_ENDS)
    paragraphs = [0, *(gap.end() for gap in _PARAGRAPH_BREAK.finditer(text))]
    starts = [
        start + sentence["start_index"]
        for start, end in zip(paragraphs, [*paragraphs[1:], len(text)], strict=True)
        for sentence in sentencex.get_sentence_boundaries(language, visible[start:end])
    ]
    openers = {opener.end(): opener.start() for opener in _OPENERS.finditer(text)}
    speakers = {gap.end() for gap in _BEFORE_SPEAKER.finditer(text)}
    return [0, *(openers.get(start, start) for start in starts if start not in speakers)]
