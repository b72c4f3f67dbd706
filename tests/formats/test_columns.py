import pytest

from tawny import TawnyError
from tawny.formats.columns import read_columns, write_columns
from tawny.formats.reading import detect_format
from tests import samples


@pytest.mark.parametrize("scheme", ["iob1", "bio", "bioes", "bilou"])
def test_a_written_corpus_reads_back_without_repairs(scheme, caplog):
    corpus = samples.columns("#/B-A Ivo/B-A Maro/I-A left | Zorv/B-B", "x y/B-A z/I-A w/I-A")
    again = read_columns("".join(write_columns(corpus, scheme)), "file")
    assert again.spans.equals(corpus.spans)
    assert again.tokens.drop("line").equals(corpus.tokens.drop("line"))
    assert not caplog.records


def test_text_offsets_and_lines():
    corpus = read_columns("-DOCSTART- O\n\nÍvo B-PER\nleft O\n\nSo O\n", "file")
    assert corpus.documents["text"].to_list() == ["Ívo left\nSo"]
    assert corpus.tokens.select("start", "end", "line").rows() == [(0, 3, 3), (4, 8, 4), (9, 11, 6)]


def test_a_stray_inner_tag_opens_an_entity_and_is_reported(caplog):
    corpus = read_columns("a B-X\nb O\nc B-X\nd O\ne I-X\nf I-Y\ng O\nh B-Y\n", "file")
    assert samples.entities(corpus) == [
        [["a", "X"], ["c", "X"], ["e", "X"], ["f", "Y"], ["h", "Y"]]
    ]
    assert "file, line 5: the first of 2 tags" in caplog.text


def test_tags_without_types():
    assert samples.entities(read_columns("a B\nb I\nc O\n", "file")) == [[["a b", "ENTITY"]]]


def test_a_comment_that_happens_to_look_like_a_row():
    text = "# text = a -\n1\ta\tB-X\t-\t-\n2\t-\tO\t-\t-\n"
    assert read_columns(text, "file").tokens["text"].to_list() == ["a", "-"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a N B-X\nb N\nc N O\n", "line 2: a token without a tag"),
        ("a B-X\nb c O\nd O\n", "line 2: 3 columns where most rows have 2"),
        ("a\tB-X\n\tO\n", "line 2: a tag without a token"),
        ("a B-X\nb PER\n", "line 2: 'PER' is not a tag"),
        ("a B-X\nb B-\n", "line 2: 'B-' is not a tag"),
        ("a 0\nb 3\n", "line 1: '0' is not a tag"),
        ("just\nwords\n", "line 1: a token without a tag"),
    ],
)
def test_bad_rows_are_named(text, message):
    with pytest.raises(TawnyError, match=f"file, {message}"):
        read_columns(text, "file")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ivo B-PER\nleft O\n", "conll"),
        ("Mira Oduya\nIvo Maro\n", "text"),
        ("The U-boat sank near Quelm.", "text"),
        ("Blood of type O is common.\nVitamin B-12 is not.", "text"),
        ("Write to <ivo@example.org> if a < b.", "text"),
        ("<DOC>\nHello\n</DOC>", "muc"),
        ("", "text"),
    ],
)
def test_prose_is_not_mistaken_for_labelled_data(text, expected):
    assert detect_format(text) == expected
