import json

import pytest

from tests.projects import ROOT

GOLD = "First B-ORG\nBank I-ORG\npaid O\n$2 B-MONEY\n"


@pytest.fixture
def score(tawny, tmp_path):
    def score(*texts, flags=("--json",)):
        paths = [tmp_path / name for name in ("gold", "predicted")[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        output = tawny("score", *paths, *flags)
        return json.loads(output) if "--json" in flags else output

    return score


def test_conllevals_report(score):
    assert score("First B-ORG O\nBank I-ORG I-ORG\n-X- O O\n$2 B-MONEY B-MONEY\n", flags=()) == (
        "processed 3 tokens with 2 phrases; found: 2 phrases; correct: 1.\n"
        "accuracy:  66.67%; precision:  50.00%; recall:  50.00%; FB1:  50.00\n"
        "            MONEY: precision: 100.00%; recall: 100.00%; FB1: 100.00  1\n"
        "              ORG: precision:   0.00%; recall:   0.00%; FB1:   0.00  1\n"
    )


def test_two_files_in_different_schemes_and_each_measure(score):
    predicted = "First O\nBank U-ORGANIZATION\npaid O\n$2 U-MONEY\n"
    figures = score(GOLD, predicted)
    assert [figures[key] for key in ("f1", "precision", "recall", "accuracy")] == [50] * 4
    assert score(GOLD, predicted, flags=("--json", "--measure", "token"))["f1"] == 80
    assert "text: precision:  50.00%" in score(GOLD, predicted, flags=("--measure", "muc"))


def test_accuracy_of_bare_labels_is_token_by_token(score):
    assert score("a NN\nb NN\nc NN\nd VB\n", "a JJ\nb NN\nc NN\nd VB\n")["accuracy"] == 75


def test_markup_is_compared_by_its_text(score):
    gold = (ROOT / "tests/inputs/muc7.sgml").read_text()
    predicted = gold.replace('<ENAMEX TYPE="LOCATION">Quelm</ENAMEX>-based', "Quelm-based")
    predicted = predicted.replace(" Inc.</ENAMEX>", "</ENAMEX> Inc.").replace(' STATUS="OPT"', "")
    figures = score(gold, predicted)
    assert (figures["recall"], figures["muc"]["precision"]) == (round(100 * 10 / 12, 2), 100)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (
            GOLD.replace("paid", "owed"),
            "gold, line 3 has 'paid' where .*predicted, line 3 has 'owed'",
        ),
        (GOLD.replace("$2 ", "$ O\n2 "), r"line 4 has '\$2' where .* line 4 has '\$'"),
        (GOLD[:-11], "predicted has ended"),
    ],
)
def test_tokens_that_differ_are_named(score, predicted, message):
    with pytest.raises(SystemExit, match=message):
        score(GOLD, predicted)
