"""A check of the tagging-only install. Run it with that install's Python, which has no pytest."""

import pickle
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import tawny
from tawny.cli import main

TEXT = "Angela Merkel flew to Paris with Bluebird."
RELEASED = Path(__file__).parent / "released"
CODE = "import tawny\n@tawny.word_feature()\ndef first(word): return word[0]"


def check_tagging(folder):
    (rules := folder / "rules.tsv").write_text("Bluebird\tPROJECT\n")
    (code := folder / "code.py").write_text(CODE)
    tagger = pickle.loads(pickle.dumps(tawny.Tagger.load("english", rules, code, recall=1)))
    found = tagger.tag(TEXT)
    assert [entity.label for entity in found] == ["PER", "LOC", "PROJECT"]
    assert list(tagger.tag_many([TEXT, None])) == [found, []]
    assert tagger.tag_tokens(TEXT.split())[0].text == "Angela Merkel"
    assert tagger.redact(TEXT, numbered=True, key=folder / "key").startswith("[PER_1] flew")
    assert tagger.explain(TEXT)[0].reasons
    for command in (["compile"], ["info", "english"], ["explain", "english", TEXT]):
        main(command)
    return tagger


def check_refusals(tagger, folder):
    (file := folder / "a.conll").write_text("Paris B-LOC\n")
    commands = [
        ["init", folder / "project"],
        ["check", file],
        ["convert", file, "--to", "jsonl"],
        ["cluster", file],
        ["knowledge", file, "-o", folder / "output"],
        ["train", file, "-o", folder / "output"],
        ["tag", "english", file],
        ["score", file, file],
        ["suggest", "english", file, "-n", "1"],
        ["rank"],
        ["study"],
        ["compile", "--training"],
    ]
    calls = [partial(main, list(map(str, command))) for command in commands] + [
        partial(tagger.score, file),
        partial(tagger.suggest, [TEXT], 1),
        partial(getattr, tawny, "train"),
        partial(tawny.Tagger.load, RELEASED / "first.tawny"),
    ]
    for call in calls:
        try:
            call()
        except (tawny.TawnyError, SystemExit) as error:
            assert "which is not installed" in str(error), (call, error)
        else:
            raise AssertionError(f"{call} was not refused")


with TemporaryDirectory() as name:
    check_refusals(check_tagging(Path(name)), Path(name))
print("The tagging-only install works.")
