import pickle
import shutil

import pytest
import spacy
from spacy.tokens import Span

from tawny import TawnyError
from tawny.spacy_component import Component

TEXT = "Yesterday Kalo Mira flew to Zuvenia."
RULES = {"#MeToo": "CAUSE", "Fable: One": "FILM", "Fable: Two": "FILM", "/=+/": "LINE", "Tor": "O"}
RULED = "They spoke of #MeToo and fable: two == then."
RULED_ENTITIES = [("#MeToo", "CAUSE"), ("fable: two", "FILM"), ("==", "LINE")]


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("tawny", config=config)
    return nlp


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


@pytest.mark.parametrize(
    ("overwrite", "expected"),
    [
        (None, [("Yesterday Kalo", "OLD"), ("Mira", "PER"), ("to", "OLD"), ("Zuvenia", "LOC")]),
        (True, [("Yesterday", "OLD"), ("Kalo Mira", "PER"), ("to", "OLD"), ("Zuvenia", "LOC")]),
    ],
)
def test_no_token_of_an_earlier_entity_or_of_ours_is_left_out(model, overwrite, expected):
    nlp = pipeline(model=str(model), overwrite_ents=overwrite)
    docs = [nlp.make_doc(TEXT) for _ in range(2)]
    for doc in docs:
        doc.ents = [Span(doc, 0, 2, "OLD", kb_id="Q1"), Span(doc, 4, 5, "OLD", span_id="kept")]
    for doc in (nlp(nlp(docs[0])), *nlp.pipe(docs[1:])):
        assert entities(doc) == expected
        assert (doc.ents[0].kb_id_, doc.ents[2].id_) == ("Q1", "kept")
        assert [span.text for span in doc.spans["tawny"]] == ["Kalo Mira", "Zuvenia"]


def test_a_blocked_token_stays_out_of_the_entities(model):
    nlp = pipeline(model=str(model))
    doc = nlp.make_doc(TEXT)
    doc.set_ents([], blocked=[doc[5:6]], default="unmodified")
    assert entities(nlp(doc)) == [("Kalo Mira", "PER")]
    assert doc[5].ent_iob_ == "B"


@pytest.mark.parametrize("rules_in_file", [False, True])
def test_a_saved_pipeline_needs_none_of_the_original_files(model, tmp_path, rules_in_file):
    (originals := tmp_path / "originals").mkdir()
    (file := originals / "rules.tsv").write_text("".join(f"{x}\t{y}\n" for x, y in RULES.items()))
    nlp = pipeline(
        model=str(shutil.copy(model, originals)),
        rules=str(file) if rules_in_file else RULES,
        ignore_case=True,
        types="CAUSE,FILM,LINE,LOC",
    )
    shutil.rmtree(originals)
    data = nlp.to_bytes()
    nlp.to_disk(tmp_path / "saved")
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved again")
    copies = [
        spacy.load(tmp_path / "saved again"),
        type(nlp).from_config(nlp.config).from_bytes(data),
        pipeline(model=str(model)).from_bytes(data),
    ]
    for copy in (nlp, *copies):
        assert entities(copy(f"{RULED} {TEXT}")) == [*RULED_ENTITIES, ("Zuvenia", "LOC")]
    overridden = spacy.load(tmp_path / "saved", config={"components.tawny.types": "PER"})
    assert entities(overridden(TEXT)) == [("Kalo Mira", "PER")]


def test_a_pipeline_that_holds_only_a_path_still_loads(model, tmp_path, monkeypatch):
    nlp = pipeline(model=str(copy := shutil.copy(model, tmp_path)), rules={"flew": "VERB"})
    for added in ("code", "types", "ignore_case", "overwrite_ents"):
        del nlp.get_pipe_config("tawny")[added]
    with monkeypatch.context() as released:
        released.delattr(Component, "to_disk")
        nlp.to_disk(tmp_path / "saved")
    assert ("flew", "VERB") in entities(spacy.load(tmp_path / "saved")(TEXT))
    shutil.move(copy, tmp_path / "elsewhere")
    with pytest.raises(FileNotFoundError, match=model.name):
        spacy.load(tmp_path / "saved")


def test_a_wrong_setting_fails_at_the_first_use(model):
    with pytest.raises(TawnyError, match="there is no type CITY"):
        pipeline(model=str(model), types="CITY")(TEXT)


@pytest.mark.slow
def test_other_processes_give_the_same_entities(model):
    nlp = pipeline(model=str(model), rules=RULES, ignore_case=True)
    texts = [TEXT, RULED, ""] * 2
    expected = [entities(nlp(text)) for text in texts]
    docs = list(nlp.pipe(texts, n_process=2, batch_size=2))
    assert list(map(entities, docs)) == expected
    assert len(docs[0].spans["tawny"]) == 2
    assert list(map(entities, pickle.loads(pickle.dumps(nlp)).pipe(texts))) == expected
