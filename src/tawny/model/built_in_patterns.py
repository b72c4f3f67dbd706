"""Regular expressions for e-mail addresses, URLs, phone numbers and identifying numbers.

Redaction applies them with any model, and a rule names one as `/(?&EMAIL)/`. They go by shape and
verify no checksum, since a mistyped card number is as private as a valid one.

Each takes time linear in the text: a repeat is bounded, or is never scanned from a second start.
"""

from tawny.corpus.characters import UNSPACED

# Chinese or Thai may touch an address with no space between, so their letters are not part of one.
_LETTER_OR_DIGIT = rf"[\p{{L}}\p{{N}}\p{{M}}--[{UNSPACED}]]"
_START = rf"(?<!{_LETTER_OR_DIGIT})"
_HOST_PART = rf"{_LETTER_OR_DIGIT}[{_LETTER_OR_DIGIT}_-]*+"

# If no @ follows a run of these characters, (*SKIP) resumes the search after the run.
_EMAIL = (
    rf"[{_LETTER_OR_DIGIT}_][{_LETTER_OR_DIGIT}_.%+'’/&-]*+(*SKIP)(?:[@＠]| ?[\[(](?i:at)[\])] ?)"
    rf"(?=\p{{L}}|[\w-]++\.\w){_HOST_PART}(?:(?:\.| ?[\[(](?i:dot)[\])] ?){_HOST_PART}){{0,9}}"
)

# A URL does not end in the punctuation of the sentence around it.
_PATH = r"""[^\s<>"“”，。]*(?:[^\s<>"“”，。.,;:!?'’*()\[\]{}]|(?<=\(\w{1,40})\))"""
_DOMAINS = "com|org|net|edu|gov|mil|info|biz|io|ai|app|dev|eu|uk|ca|au|nz|de|fr|nl|ch|ru|cn|jp|ly"
_URL = (
    rf"{_START}(?:(?i:(?:https?|s?ftp)://|www\.){_PATH}"
    rf"|(?<![.@_-])(?=[a-z\d])(?:[\w-]{{1,63}}+\.){{1,5}}(?:{_DOMAINS})\b(?:/{_PATH})?)"
)

_SPACE = r"[ \u00a0\u2009\u202f]"
_DASH = r"[\u2010-\u2013-]"
_GAP = rf"[{_SPACE}{_DASH}./]"
_NUMBER_IS = r"(?:\W{1,2}(?:number|no|nr|num|id|is|me|us|at|on)){0,3}\W{1,4}"
_AFTER_PHONE = rf"(?<=\b(?i:(?:phone|telephone|tel|ph|fax|mobile|cell|pager|call){_NUMBER_IS}))"
_ACCOUNT = rf"\b(?i:(?:account|acct|a/c|card|ssn|social security|routing|sort code){_NUMBER_IS})"
_NO_DATE = r"(?!(?:\d\d?[./-]\d\d?[./-](?:\d\d){1,2}|\d{4}-\d\d-\d\d)\b(?![./-]\d))"
_OPENING = r"(?:\((?=\+?\d{1,5}\)))?"  # A bracket is a part of the number if it closes a code.
_EXTENSION = rf"(?i:ext(?:ension|n)?[.:]?{_SPACE}?\d(?:-?\d){{1,5}}|x\d-?\d{{3,4}})"
# The counts of digits allow for two numbers in a row, so that no half of the second is left.
_PHONE_NUMBERS = (
    rf"{_OPENING}\+{_SPACE}?\(?\d(?:[{_GAP}()]{{0,3}}\d){{6,28}}",
    rf"(?:1{_GAP}?)?(?:\(\d{{3}}\){_GAP}{{0,3}}|\d{{3}}{_GAP}{{1,3}})\d{{3}}{_GAP}{{0,3}}\d{{4}}",
    rf"(?:1{_DASH})?8\d\d{_DASH}[A-Z\d]{{3}}[A-Z\d-]{{3,8}}[A-Z]",  # 1-800-EXAMPLE
    rf"(?!\d{{3}}-\d\d-\d{{4}}\b){_OPENING}0\d(?:[{_GAP})]{{0,2}}\d){{7,25}}",  # 020 7946 0958
    rf"\(\d{{2,4}}\){_GAP}?\d{{3,5}}{_GAP}?\d{{3,4}}",  # (02) 5550 1234
    rf"[6-9]\d{{4}}[{_SPACE}{_DASH}]\d{{5}}",  # 98765 43210, as in India
    rf"{_AFTER_PHONE}{_OPENING}\d(?:[{_GAP})]{{0,2}}\d){{4,14}}",
    rf"(?<!{_ACCOUNT})1?[2-9]\d{{9}}",
    rf"(?<![\d$£€][.,]?|\d{_DASH})(?:\d{{3}}[{_DASH}.]|\d{_DASH})\d{{4}}",  # 555-0100, 3-5213
)
_PHONE = (
    rf"(?=[\d(+xXeE]){_START}(?:(?=[(+{_SPACE}]{{0,4}}+\d)(?<!\d[.,]){_NO_DATE}"
    rf"(?:{'|'.join(_PHONE_NUMBERS)})"
    rf"(?:,?{_SPACE}?(?:{_EXTENSION}|[xX]{_SPACE}?\d{{1,5}}))?|{_EXTENSION})(?!\d)"
)

_GROUP = rf"[{_SPACE}{_DASH}]"
_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_HEX = r"[\da-fA-F]{1,4}"
_IDS = (
    rf"(?!(?:(?:19|20)\d\d ){{3}})\d{{4}}(?:[{_GROUP}.]\d{{4}}){{3}}(?:{_GROUP}\d{{3}})?",  # A card
    rf"\d{{4}}{_GROUP}\d{{6}}{_GROUP}\d{{4,5}}",  # American Express and Diners Club
    rf"\d{{3}}[{_GROUP}.]\d\d[{_GROUP}.]\d{{4}}",  # A US social security number
    r"[A-Z]{2}(?: ?\d\d){3} ?[A-D]",  # A UK national insurance number
    r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?",  # An IBAN
    rf"(?<!\d\.){_OCTET}(?:\.{_OCTET}){{3}}(?!\.\d)",
    rf"{_HEX}(?::{_HEX}){{7}}",
    rf"(?=[a-fA-F:]{{0,9}}\d){_HEX}(?::{_HEX}){{0,6}}:(?::{_HEX}){{1,6}}",
    rf"(?=[A-Z]{{0,4}}-?\d)(?<={_ACCOUNT})(?:[A-Z]{{1,4}}-?)?\d(?:{_GROUP}?\d){{4,30}}",
    r"(?<![$£€] ?|\d[.,])\d{8,}+(?![.,]\d)",  # A long number that is no amount
)
_ID = rf"(?=[\dA-Za-f]){_START}(?=[A-Za-f:-]{{0,9}} ?\d)(?:{'|'.join(_IDS)})(?!{_LETTER_OR_DIGIT})"

# Where two match the same text, the earlier gives the type.
BUILT_IN_PATTERNS = {"EMAIL": _EMAIL, "URL": _URL, "PHONE": _PHONE, "ID": _ID}
# Every match of a pattern lies in one line, and has one of these in it. Searching only such lines
# makes `english` about 15% quicker.
REQUIRED_PARTS = {
    "EMAIL": r"[@＠]|[Tt][\])]",
    "URL": r"[.:](?:[/a-z]|(?<=[Ww]\.))",
    "PHONE": r"\d",
    "ID": r"\d",
}
