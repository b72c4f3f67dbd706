import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tawny.base.params import FeatureParams
from tawny.features.aggregation import aggregation_features
from tawny.features.cluster import cluster_paths
from tawny.features.context import MAX_POOLED, context_features
from tawny.features.families import FAMILIES, aggregation_table, feature_tables
from tawny.features.gazetteer import gazetteer_features
from tawny.features.knowledge import gather_knowledge
from tawny.features.local import local_features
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


def pooled(cell):
    return {item["name"]: round(item["value"], 2) for item in ([] if cell is None else cell)}


def test_local_features_in_any_script():
    table = local_features(words_of("Ирина A-12 | हिन्दी"))
    assert table["shape@-2..2"].to_list() == ["Xx", "X-d", "o"]
    assert table["lower@-2..2"].to_list() == ["ирина", "a-00", "हिन्दी"]
    assert table["bigram_after"].to_list() == ["ирина a-00", "a-00 ", "हिन्दी "]
    assert table["kind"].to_list() == ["capitalised", "with-capital", "letters"]
    assert table.row(1, named=True)["full_shape"] == "X-dd"


@pytest.mark.parametrize(
    ("text", "bits"),
    [("BUSH SAID", "00"), ("BUSH SAID | a bush", "01"), ("US said", "11"), ("Zorv said", None)],
)
def test_headlines_are_looked_up_in_their_true_spelling(text, bits):
    assert cluster_paths(words_of(text), KNOWLEDGE)["bits.news"][0] == bits


@given(
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), min_size=1, max_size=6),
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=6), min_size=1, max_size=3),
)
def test_gazetteer_matches_equal_a_search_of_every_span(phrases, sentences):
    keys = sorted({" ".join(phrase) for phrase in phrases})
    gazetteer = pl.DataFrame({"phrase": keys, "lists": [["list"]] * len(keys)})
    expected = []
    for sentence in sentences:
        places = [set() for _ in sentence]
        for first in range(len(sentence)):
            for stop in range(first + 1, len(sentence) + 1):
                if sentence[first:stop] in phrases:
                    marks = "U" if stop - first == 1 else "B" + "I" * (stop - first - 2) + "L"
                    for token, mark in enumerate(marks, first):
                        places[token].add(f"list {mark}")
        expected += [sorted(found) or None for found in places]
    words = words_of(" | ".join(map(" ".join, sentences)))
    assert gazetteer_features(words, gazetteer).to_series().to_list() == expected


def test_gazetteers_match_whatever_the_case_and_tokenisation(tmp_path):
    (tmp_path / "places.txt").write_bytes("St. Mary’s\r\n\r\n北京\r\n".encode("utf-16"))
    gazetteer = gather_knowledge({}, [tmp_path / "places.txt"]).gazetteer
    found = gazetteer_features(words_of("ST . MARY'S 北京"), gazetteer).to_series().to_list()
    assert found == [*([f"places {place} capitalised"] for place in "BIL"), ["places U"]]


def test_context_is_pooled_within_a_document_ignoring_case():
    table = context_features(words_of("Mr Maro left | MARO won | a maro", "Maro"), pl.DataFrame())
    after = [pooled(cell) for cell in table["near+1.lower"]]
    assert after[1] == after[3] == {"left": 0.71, "won": 0.71}
    assert (after[6], after[7]) == ({}, {"": 1.0})
    assert table.select("seen_mid_sentence", "seen_in_lower_case").row(3) == ("true", "true")


def test_a_word_with_thousands_of_neighbours_pools_a_bounded_number():
    text = " ".join(f"Maro w{''.join(chr(97 + int(d)) for d in str(n))}" for n in range(3000))
    assert (
        context_features(words_of(text), pl.DataFrame())["near+1.lower"].list.len().max()
        == MAX_POOLED
    )


def test_aggregation_counts_the_other_mentions_only():
    corpus = samples.columns(
        "Maro/B-LOC and MARO/B-PER or Ivo/B-PER Maro/I-PER Maro/B-ORG Bank/I-ORG maro", "Maro/B-ORG"
    )
    table = aggregation_features(word_table(corpus.tokens, 2000), corpus.spans)
    first = table.row(0, named=True)
    assert pooled(first["token_share"]) == {"PER": 0.5, "ORG": 0.25, "O": 0.25}
    assert first["token_majority"] == "PER"
    assert pooled(first["entity_share"]) == {"PER": 0.5, "O": 0.5}
    assert pooled(first["container_share"]) == {"PER": 0.5, "ORG": 0.5}
    assert table.row(4) == table.row(9) == (None,) * table.width


def test_rows_stay_with_their_tokens_in_a_large_corpus():
    # polars reorders the rows of large joins unless told not to.
    corpus = samples.corpus(5500)
    assert len(corpus.tokens) > 300_000
    gazetteer = pl.DataFrame({"phrase": ["group", "kaloia"], "lists": [["a"], ["b"]]})
    knowledge, params = KNOWLEDGE._replace(gazetteer=gazetteer), FeatureParams()

    def tables(corpus):
        words = word_table(corpus.tokens, params.window)
        families = feature_tables(words, knowledge, params).values()
        return [*families, aggregation_table(words, corpus.spans)]

    some = corpus.tokens["document"].to_numpy() % 500 == 7
    for whole, part in zip(tables(corpus), tables(corpus.select(some)), strict=True):
        assert whole.filter(some).drop("token").equals(part.drop("token"))


@pytest.mark.parametrize("family", FAMILIES[:4])
def test_a_family_that_is_off_leaves_no_trace(family):
    tables = feature_tables(words_of("Bush said"), KNOWLEDGE, FeatureParams(**{family: False}))
    assert tables[family].columns == ["token"]
    mentions_clusters = any("bits" in name for name in tables["context"].columns)
    assert mentions_clusters == (family not in ("cluster", "context"))
