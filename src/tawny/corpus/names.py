"""The words of a name, and the form in which two spellings of one are compared."""

import unicodedata
from functools import lru_cache

import regex

from tawny.corpus.characters import UNSPACED

_IN_LABEL = r"(?i)(?:^|[\W_])(?:{})(?:$|[\W_])"
_PERSON = regex.compile(_IN_LABEL.format(r"pers?|person\w*|people|patient|^name$"))
_ROLE = regex.compile(
    _IN_LABEL.format(
        r"customer|client|employee|author|sender|recipient|(?:sur|first|last|full)[\W_]?name"
    )
)
_NO_PERSON = regex.compile(
    _IN_LABEL.format(
        "org|organi[sz]ation|company|loc|location|gpe|fac|place|city|country|address|misc|norp|"
        "product|event|work|law|language|date|time|money|percent|quantity|cardinal|ordinal|"
        "number|e-?mail|url|phone|id"
    )
)
_LETTER = rf"[\p{{L}}\p{{M}}--[{UNSPACED}]]"
_SMALL = rf"[{_LETTER}--\p{{Lu}}]"
# A capital after a small letter starts a word, as in TobiasRenner.pdf.
WORD = regex.compile(
    rf"(?V1)\p{{Lu}}?{_SMALL}+(?:\u00ad{_SMALL}+)*|(?:\p{{Lu}}\p{{M}}*(?!\p{{Ll}}))+|[{UNSPACED}]+"
)
_ESCAPE = regex.compile(r"&#?\w{2,8};")
_LINE_END_HYPHEN = regex.compile(r"[-\u2010\u00ad] ?\r?\n[ \t]*(?=\p{Ll})")


@lru_cache(maxsize=1024)
def is_person(label: str) -> bool:
    """Return whether a type's name, such as PER or Customer, says that it is for people."""
    return bool(_PERSON.search(label) or (_ROLE.search(label) and not _NO_PERSON.search(label)))


@lru_cache(maxsize=1024)
def may_be_person(label: str) -> bool:
    """Return whether a type could be for people: Tenant could, while ORG and CLIENT_ID cannot."""
    return is_person(label) or not _NO_PERSON.search(label)


def words_of(name: str) -> list[str]:
    """Return a name's runs of letters. One that is broken at a line's end is made whole."""
    return WORD.findall(_LINE_END_HYPHEN.sub("", _ESCAPE.sub(" ", name)), concurrent=False)


def fold(word: str) -> str:
    """Return a word without its case and accents, as an address or a file's name may have it."""
    if word.isascii():
        return word.lower()
    letters = (unicodedata.normalize("NFKD", letter) for letter in word.casefold())
    return "".join(x for x in "".join(letters) if not unicodedata.combining(x) and x != "\u00ad")
