import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tawny.base.params import FeatureParams
from tawny.features.aggregation import aggregation_features
from tawny.features.cluster import NO_MEMBERSHIPS, memberships
from tawny.features.context import MAX_POOLED, context_features
from tawny.features.families import FAMILIES, all_features, features_by_family
from tawny.features.gazetteer import gazetteer_features
from tawny.features.knowledge import gather_knowledge
from tawny.features.local import local_features
from tawny.features.phrases import Phrases
from tawny.features.tables import feature_table
from tawny.features.words import word_table
from tests import samples

PATHS = pl.DataFrame(
    [("00", "Bush", 9), ("01", "bush", 2), ("10", "us", 9), ("11", "US", 5), ("111", "said", 9)],
    ["bits", "word", "count"],
    orient="row",
)
KNOWLEDGE = gather_knowledge({"news": PATHS}, [])


def words_of(*texts):
    return word_table(samples.columns(*texts).tokens, 2000)


def table_of(family, words, *arguments):
    return feature_table(family(words, *arguments), len(words)).drop("token")


def matches(words, phrases):
    table = table_of(gazetteer_features, words, phrases, "gazetteer")
    return [sorted((alone or []) + (longer or [])) for alone, longer in table.rows()]


def pooled(cell):
    return {item["name"]: round(item["value"], 2) for item in ([] if cell is None else cell)}


def test_local_features_in_any_script():
    table = table_of(local_features, words_of("Ирина A-12 | हिन्दी"))
    assert table["shape@-2..2"].to_list() == ["Xx", "X-d", "o"]
    assert table["lower@-2..2"].to_list() == ["ирина", "a-00", "हिन्दी"]
    assert table["bigram@0..1"].to_list() == [" ирина", "ирина a-00", " हिन्दी"]
    assert table["kind"].to_list() == ["capitalised", "with-capital", "letters"]
    assert table.row(1, named=True)["full_shape"] == "X-dd"


@pytest.mark.parametrize(
    ("text", "bits"),
    [("BUSH SAID", "00"), ("BUSH SAID | a bush", "01"), ("US said", "11"), ("Zorv said", None)],
)
def test_headlines_are_looked_up_in_their_true_spelling(text, bits):
    table, codes = memberships(words_of(text), KNOWLEDGE)
    assert table[codes]["bits.news"][0] == bits


@given(
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), min_size=1, max_size=6),
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=6), min_size=1, max_size=3),
)
def test_gazetteer_matches_equal_a_search_of_every_span(phrases, sentences):
    keys = sorted({" ".join(phrase) for phrase in phrases})
    gazetteer = Phrases.of(pl.DataFrame({"phrase": keys, "list": "list"}))
    expected = []
    for sentence in sentences:
        places = [set() for _ in sentence]
        for first in range(len(sentence)):
            for stop in range(first + 1, len(sentence) + 1):
                if sentence[first:stop] in phrases:
                    marks = "U" if stop - first == 1 else "B" + "I" * (stop - first - 2) + "L"
                    for token, mark in enumerate(marks, first):
                        places[token].add(f"list {mark}")
        expected += [sorted(found) for found in places]
    words = words_of(" | ".join(map(" ".join, sentences)))
    assert matches(words, gazetteer) == expected


def test_gazetteers_match_whatever_the_case_and_tokenisation(tmp_path):
    (tmp_path / "places.txt").write_bytes("St. Mary’s\r\n\r\n北京\r\n".encode("utf-16"))
    gazetteer = gather_knowledge({}, [tmp_path / "places.txt"]).gazetteer_phrases
    found = matches(words_of("ST . MARY'S 北京"), gazetteer)
    assert found == [*([f"places {place} capitalised"] for place in "BIL"), ["places U"]]


def test_context_is_pooled_within_a_document_ignoring_case():
    table = table_of(
        context_features, words_of("Mr Maro left | MARO won | a maro", "Maro"), NO_MEMBERSHIPS
    )
    after = [pooled(cell) for cell in table["near+1.lower"]]
    assert after[1] == after[3] == {"left": 0.71, "won": 0.71}
    assert (after[6], after[7]) == ({}, {"": 1.0})
    assert table.select("seen_mid_sentence", "seen_in_lower_case").row(3) == ("true", "true")


def test_a_word_with_thousands_of_neighbours_pools_a_bounded_number():
    text = " ".join(f"Maro w{''.join(chr(97 + int(d)) for d in str(n))}" for n in range(3000))
    assert (
        table_of(context_features, words_of(text), NO_MEMBERSHIPS)["near+1.lower"].list.len().max()
        == MAX_POOLED
    )


def test_aggregation_counts_the_other_mentions_only():
    corpus = samples.columns(
        "Maro/B-LOC and MARO/B-PER or Ivo/B-PER Maro/I-PER Maro/B-ORG Bank/I-ORG maro", "Maro/B-ORG"
    )
    table = table_of(aggregation_features, word_table(corpus.tokens, 2000), corpus.spans)
    first = table.row(0, named=True)
    assert pooled(first["token_share"]) == {"PER": 0.5, "ORG": 0.25, "O": 0.25}
    assert first["token_majority"] == "PER"
    assert pooled(first["entity_share"]) == {"PER": 0.5, "O": 0.5}
    assert pooled(first["container_share"]) == {"PER": 0.5, "ORG": 0.5}
    assert table.row(4) == table.row(9) == (None,) * table.width


def slow_votes(asked, ballots):
    """The shares of the labels of the ballots (owner, key, label) of others that have this key."""
    labels = [label for owner, key, label in ballots if key == asked[1] and owner != asked[0]]
    return {label: round(labels.count(label) / len(labels), 2) for label in labels}


@given(
    st.lists(
        st.tuples(st.text("ab", min_size=1, max_size=7), st.sampled_from("OXY")),
        min_size=1,
        max_size=9,
    )
)
def test_aggregation_equals_a_comparison_of_every_pair_of_mentions(pieces):
    mentions = [(m, label) for text, label in pieces for m in (text if label == "O" else [text])]
    corpus = samples.columns(
        " ".join(
            word if label == "O" else f"{word}/{'BI'[n > 0]}-{label}"
            for text, label in mentions
            for n, word in enumerate(text)
        )
    )
    table = table_of(aggregation_features, word_table(corpus.tokens, 2000), corpus.spans)
    wholes = [(n, *mention) for n, mention in enumerate(mentions)]
    tokens = [(n, word, label) for n, text, label in wholes for word in text]
    numbered = [(t, *token[1:]) for t, token in enumerate(tokens)]
    for t, (n, word, _) in enumerate(tokens):
        own = mentions[n][0]
        parts = [(m, own, y) for m, x, y in wholes if own in x and len(own) < min(len(x), 6)]
        for name, asked, ballots in [
            ("token", (t, word), numbered),
            ("entity", (n, own), wholes),
            ("container", (n, own), parts),
        ]:
            expected = slow_votes(asked, ballots)
            assert pooled(table.row(t, named=True)[f"{name}_share"]) == pytest.approx(
                expected, abs=0.011
            )
            assert table[f"{name}_majority"][t] == max(
                sorted(expected), key=expected.get, default=None
            )


def test_a_document_has_the_same_features_in_any_batch():
    corpus, knowledge = samples.corpus(5500), samples.knowledge()
    assert len(corpus.tokens) > 300_000

    def table(corpus):
        words = word_table(corpus.tokens, 2000)
        features = all_features(words, knowledge, FeatureParams())
        features |= aggregation_features(words, corpus.spans)
        return feature_table(features, len(words)).drop("token")

    some = corpus.tokens["document"].to_numpy() % 500 == 7
    assert table(corpus).filter(some).equals(table(corpus.select(some)))


@pytest.mark.parametrize("family", FAMILIES[:4])
def test_a_family_that_is_off_leaves_no_trace(family):
    found = features_by_family(words_of("Bush said"), KNOWLEDGE, FeatureParams(**{family: False}))
    assert not found[family]
    mentions_clusters = any("bits" in name for name in found["context"])
    assert mentions_clusters == (family not in ("cluster", "context"))
