"""Where the model fails, as plain values for the report's template."""

from collections.abc import Collection, Iterator
from typing import Any

import polars as pl

from tawny.scoring.comparison import Comparison
from tawny.scoring.counts import phrase_counts, ratios
from tawny.scoring.mistakes import KINDS, outcomes, with_changes

MOST_LISTED = 1500  # mistakes of one split
MOST_DISAGREEMENTS = 200
CONFIDENT = 0.9
CONTEXT_TOKENS = 12  # on each side of a mistake


def entity_strings(tokens: pl.DataFrame, spans: pl.DataFrame) -> list[str]:
    words = tokens["text"].str.to_lowercase().to_list()
    return [" ".join(words[first:stop]) for first, stop in spans.select("first", "stop").rows()]


def split_failures(
    final: Comparison, stage_one: Comparison, seen: Collection[str]
) -> dict[str, Any]:
    """`seen` has the strings of the training data's entities."""
    table = outcomes(final)
    mistakes = with_changes(table, outcomes(stage_one))
    cells = table.group_by("gold_label", "predicted_label").len().rows()
    return {
        "confusion": {(gold, predicted): count for gold, predicted, count in cells},
        "kinds": {kind: int((table["kind"] == kind).sum()) for kind in KINDS},
        "changes": {name: int((mistakes["change"] == name).sum()) for name in ("fixed", "broken")},
        "novelty": {"seen": _subset(final, seen, True), "unseen": _subset(final, seen, False)},
        "mistakes": list(_in_context(final, mistakes.head(MOST_LISTED))),
        "unlisted": max(len(mistakes) - MOST_LISTED, 0),
    }


def disagreements(out_of_fold: Comparison) -> list[dict[str, Any]]:
    """Where a model that had not seen the document was sure of another label, surest first."""
    sure = outcomes(out_of_fold).drop_nulls("kind").filter(pl.col("confidence") >= CONFIDENT)
    sure = sure.sort("confidence", descending=True, maintain_order=True)
    return list(_in_context(out_of_fold, sure.head(MOST_DISAGREEMENTS)))


def _subset(comparison: Comparison, seen: Collection[str], wanted: bool) -> dict[str, float]:
    def chosen(spans: pl.DataFrame) -> pl.DataFrame:
        found = [(text in seen) == wanted for text in entity_strings(comparison.tokens, spans)]
        return spans.filter(pl.Series(found, dtype=pl.Boolean))

    gold, predicted = map(chosen, comparison.sides())
    return ratios(phrase_counts(gold, predicted)) | {"entities": len(gold)}


def _in_context(comparison: Comparison, mistakes: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """Each mistake, with `pieces` of its sentence: a word, and whether it is gold and predicted."""
    tokens, offsets = comparison.tokens, comparison.sentence_offsets
    for row in mistakes.to_dicts():
        gold, predicted = (
            range(row[f"{side}_first"] or 0, row[f"{side}_stop"] or 0)
            for side in ("gold", "predicted")
        )
        sentence, line = tokens["sentence"][row["place"]], tokens["line"][row["place"]]
        marked = [span for span in (gold, predicted) if span]
        first = max(offsets[sentence], min(span.start for span in marked) - CONTEXT_TOKENS)
        stop = min(offsets[sentence + 1], max(span.stop for span in marked) + CONTEXT_TOKENS)
        words = enumerate(tokens["text"][first:stop], start=int(first))
        document = tokens["document"][row["place"]]
        pieces = [(word, t in gold, t in predicted) for t, word in words]
        yield row | {"pieces": pieces, "line": line, "document": document}
