import pytest


def test_paths_go_to_the_output_and_messages_do_not(tawny, tmp_path):
    (tmp_path / "text").write_text("the cat sat. the dog sat. a cat ran. a dog ran. rare " * 2)
    assert tawny("cluster", tmp_path / "text", "--clusters", 4, "-o", tmp_path / "paths") == ""
    assert "7 words in 4 clusters" in tawny.output.err
    rows = [line.split("\t") for line in (tmp_path / "paths").read_text().splitlines()]
    bits = {word: path for path, word, _ in rows}
    assert bits["cat"] == bits["dog"] != bits["the"]
    assert "\tsat.\t4\n" in tawny("cluster", tmp_path / "text", "--pretokenized")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "missing: No such file"),
        (["text"], "no word occurs 3 times"),
        (["text", "--clusters", "1"], "clusters: .*greater than or equal to 2"),
        (["text", "-o", "text"], "would overwrite an input"),
        (["text", "-o", "new/"], "new/: the output is a folder"),
    ],
)
def test_failures_are_one_message(tawny, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("few words")
    with pytest.raises(SystemExit, match=message):
        tawny("cluster", *arguments)
    assert (tmp_path / "text").read_text() == "few words"
