"""Reading and checking rules, which say that a phrase or a pattern is or is not an entity."""

import re
from codecs import BOM_BE, BOM_LE
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tawny.corpus.characters import phrase_key
from tawny.corpus.plain_forms import normalise_word, replace_surrogates
from tawny.io.console import log
from tawny.io.errors import TawnyError, excerpt
from tawny.model.patterns import compile_pattern, looks_like_pattern, pattern_in

MAX_PIECES = 60  # A phrase may have this many words and punctuation marks.
NEVER = "O"  # A phrase with this label is never an entity.
NO_RULES_FOR_PLAIN = "the plain scheme labels every token, so it takes no rules"
_HEADINGS = ("label", "type", "tag")
_PHRASE_HEADINGS = ("phrase", "pattern", "text", "name", "term")
_LABEL_FIRST = "these rules seem to have the label first; put the phrase first"
_TYPE_NAME = re.compile(r"[A-Z][A-Z_-]*")  # Types are usually spelt like this.

RuleSource = str | Path | Mapping[str, str]


class Rule(NamedTuple):
    """One rule, as a model's file stores it.

    Attributes:
        phrase: A phrase as `phrase_key` normalises it, or a pattern as written, with its slashes.
        label: A type, or `NEVER`.
        ignore_case: Whether it matches in any case.
        pattern: The regular expression, or None for a phrase. Built-in patterns are written out,
            so a stored model's results do not change when they do.
    """

    phrase: str
    label: str
    ignore_case: bool = False
    pattern: str | None = None


def built_in_rule(label: str) -> Rule:
    """Return the rule that finds a type, such as EMAIL, by its built-in pattern."""
    return _parse_rule(f"/(?&{label})/", label, ignore_case=False)


def load_rules(source: RuleSource, ignore_case: bool = False) -> list[Rule]:
    """Read and check rules, from a tab-separated file or from a mapping of phrase to label.

    Raises:
        TawnyError: A rule is malformed, or contradicts an earlier one.
    """
    rules: dict[str, Rule] = {}
    lines = (
        _read_rules(Path(source))
        if isinstance(source, str | Path)
        else enumerate(dict(source).items())
    )
    for line, (phrase, label) in lines:
        place = f"{source}, line {line}: " if isinstance(source, str | Path) else ""
        try:
            rule = _parse_rule(phrase, label, ignore_case)
        except TawnyError as error:
            raise TawnyError(f"{place}{error}") from None
        key = rule.phrase.casefold() if ignore_case and not rule.pattern else rule.phrase
        if (earlier := rules.setdefault(key, rule)).label != rule.label:
            raise TawnyError(
                f"{place}{excerpt(phrase)} has the label {rule.label}, and an earlier rule has "
                f"{earlier.label}; a rule has the phrase first, and then its label"
            )
        if not rule.pattern and looks_like_pattern(phrase):
            log.warning(
                "%s%s looks like a pattern, but is read as a phrase. A regular expression goes "
                "between slashes, as /PATTERN/.",
                *(place, excerpt(phrase)),
            )
    return list(rules.values())


def _read_rules(path: Path) -> Iterator[tuple[int, tuple[str, str]]]:
    """Yield each rule's line number, phrase and label, skipping a heading and comments."""
    from tawny.io.text import decode, read_bytes  # Its libraries are slow to import.

    # The encoding is not guessed. A few names are too little evidence for a legacy encoding, and
    # after a wrong guess the rules would silently fail to match.
    data = read_bytes(path)
    text = decode(data, "utf-16" if data.startswith((BOM_LE, BOM_BE)) else "utf-8", path)
    for number, line in enumerate(text.splitlines(), start=1):
        cells = [cell for cell in map(str.strip, line.split("\t")) if cell]
        if len(cells) == 2 and number == 1:
            first, second = (_unquote(cell).lower() for cell in cells)
            if first in _HEADINGS and second in _PHRASE_HEADINGS:
                raise TawnyError.at(path, number, _LABEL_FIRST)
            if second in _HEADINGS:
                continue
        if len(cells) == 2:
            yield number, (_unquote(cells[0]), _unquote(cells[1]))
        elif cells and not (len(cells) == 1 and line.startswith("#")):
            cause = f"a rule is a phrase, a tab and a label, and not {excerpt(line)}"
            raise TawnyError.at(path, number, cause)


def _unquote(cell: str) -> str:
    """Remove the quoting that a spreadsheet adds when it saves a cell."""
    return cell[1:-1].replace('""', '"') if cell[0] == cell[-1] == '"' else cell


def _parse_rule(phrase: str, label: str, ignore_case: bool) -> Rule:
    if not (isinstance(phrase, str) and isinstance(label, str) and label.strip()):
        shown = excerpt(repr((phrase, label)))
        raise TawnyError(f"a rule is a phrase and its label, and not {shown}")
    label = replace_surrogates(label.strip())
    if pattern_in(label):
        raise TawnyError(_LABEL_FIRST)
    phrase = replace_surrogates(phrase)
    if pattern := pattern_in(phrase):
        compile_pattern(pattern, ignore_case)
        return Rule(phrase, label, ignore_case, pattern)
    key = phrase_key(normalise_word(phrase))
    if not key or key.count(" ") >= MAX_PIECES:
        cause = f"a rule's phrase has 1 to {MAX_PIECES} words and marks, unlike {excerpt(phrase)}"
        raise TawnyError(cause)
    return Rule(key, label, ignore_case)


def check_column_order(rules: Sequence[Rule], types: Collection[str]) -> None:
    """Refuse rules that have the label first, or warn if they may have.

    Such rules would match nothing. They cannot always be told from rules that bring new types,
    since "DRUG, aspirin" has the same shape as "IBM, company".
    """
    phrases, labels = {rule.phrase: rule.label for rule in rules}, {NEVER, *types}
    if any(rule.pattern for rule in rules):
        return  # A pattern shows which column is which.
    new = {key: label for key, label in phrases.items() if label not in labels}
    label_keys = set(map(phrase_key, labels))
    # A long list may well have the phrase "TIME" or "ID", under a label that other phrases have.
    true_labels = {label for key, label in new.items() if key not in label_keys}
    for key, label in new.items():
        # "O" may be a phrase, such as a blood group, so it takes an odd label to tell.
        if label not in true_labels and not (key == NEVER and _TYPE_NAME.fullmatch(label)):
            raise TawnyError(f"{_LABEL_FIRST}, unlike in {excerpt(f'{key} {label}')}")
    if not new or len(new) < len(phrases) or len(set(new.values())) < len(new):
        return  # The second column has a label of the model's, or one that several phrases share.
    # In the right order, the labels look more like the names of types than the phrases do.
    like_labels = sum(bool(_TYPE_NAME.fullmatch(label)) for label in new.values())
    if like_labels <= sum(bool(_TYPE_NAME.fullmatch(key.replace(" ", ""))) for key in new):
        key, label = next(iter(new.items()))
        log.warning(
            "The rules are read as giving the phrase %s the new type %s. If %s is the label, put "
            "the phrase first.",
            *map(excerpt, (key, label, key)),
        )
