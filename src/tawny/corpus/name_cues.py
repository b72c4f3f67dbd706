"""Finding the names that an English letter's conventions give away, whatever a model makes of them.

A name that is also a word, such as Rose or Will, has little else to go by in a signature.
"""

from collections.abc import Iterator

import regex

_NOT_NAMES = (
    "All|Everyone|Everybody|Team|There|Folks|Guys|Sirs?|Madam|Customers?|Colleagues?|Friends?|"
    "I|We|It|The|This|You|Please|Thanks?|Best|Sent|Again"
)
_WORD = rf"(?!(?i:{_NOT_NAMES})\b)\p{{Lu}}[\p{{L}}\p{{M}}'’-]{{0,30}}+"
_NAME = rf"{_WORD}(?: {_WORD}){{0,2}}"
_CLOSINGS = "regards|wishes|thanks|thank you|thx|sincerely|faithfully|truly|cheers|best|love|yours"
_CUED_NAME = regex.compile(
    rf"(?m)\b(?:(?i:{_CLOSINGS})(?:[,!.]?[ \t]{{0,9}}\r?\n\s{{0,20}}|, )-?"
    rf"(?P<name>{_NAME})(?=\.? ?\r?$)"
    rf"|(?:(?i:hi|hello|hey|dear|my name is)|(?:Mrs?|Ms|Dr|Prof)\.?) (?P<name>{_WORD}))"
    # In English text, a few Chinese characters on their own are most often a name.
    r"|(?=\p{Han})(?<=[A-Za-z][:,]? \(?)(?P<name>\p{Han}{2,5}+)(?=[).,]{0,2}(?: [A-Za-z<(]|\r?$))"
)


def cued_names(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each name after a greeting, a title or a letter's closing.

    A short run of Chinese characters after a word in Latin letters counts too.
    """
    # Matches overlap in "Dear Ms Oduya".
    matches = _CUED_NAME.finditer(text, overlapped=True, concurrent=False)
    return (match.span("name") for match in matches)
