import pytest

from tawny import Tagger
from tawny.warm_up import warm_up
from tests.kernels import forget_kernels, loaded_kernels
from tests.projects import ROOT
from tests.samples import documents

pytestmark = pytest.mark.slow

TEXTS = [
    "",
    " \n",
    "a",
    "Bluebird met Bluebird Two on Monday, at +44 20 7946 0958 or https://example.org/a?b=1.",
    "ANGELA MERKEL FLEW TO PARIS\nangela merkel flew to paris",
    "B&amp;Q's man-\nager said “no” \ud800 \0 😀 東京都に住む Ünal مرحبا",
    '{"a":[1,2,{"b":"Lagos"}]}' * 200,
    "Paris " * 3000,
    *(document.text for document in documents(10, 5)),
]


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("english", {}),
        (ROOT / "tests/released/0.2.0/full.tawny", {"rules": {"Bluebird": "PER", "/Mon.../": "O"}}),
        (ROOT / "tests/released/0.2.0/hmm.tawny", {"recall": -20}),  # It finds no entity.
    ],
    ids=["english", "rules", "hmm"],
)
def test_no_text_needs_another_kernel(path, options, monkeypatch):
    forget_kernels(monkeypatch)
    tagger = Tagger.load(path, **options)
    warm_up(tagger)
    ready = loaded_kernels()
    assert "_fill_rest_in_log_space" in dict(ready)
    list(tagger.tag_many([*TEXTS, None]))
    for text in TEXTS:
        tagger.tag(text)
        tagger.redact(text)
        tagger.tag_tokens([line.split() for line in text.splitlines()])
    assert loaded_kernels() == ready
