import io
import json
import zipfile
from pathlib import Path

import pytest
import zstandard

from tawny import Tagger, TawnyError
from tawny.model.archive import pack, read_contents, unpack

TEXT = "Yesterday Kalo Mira flew to Zuvenia."
RELEASED = Path(__file__).parents[1] / "released/full.tawny"


def edit_model(path, edit=None, **entries):
    """Return the model's bytes, after `edit` changes its manifest and `entries` replace its own."""
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    manifest, buffer = json.loads(contents["tawny.json"]), io.BytesIO()
    if edit:
        edit(manifest)
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in (contents | entries | {"tawny.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture(params=["today's", "released"])
def any_model(request, model):
    return RELEASED if request.param == "released" else model


def test_unknown_settings_and_entries_are_ignored(any_model):
    def edit(manifest):
        manifest["params"]["decode"]["gone"] = 1
        manifest["params"]["section"] = {"gone": 1}
        del manifest["params"]["decode"]["beam"]

    entities = Tagger(edit_model(any_model, edit, another=b"table")).tag(TEXT)
    assert entities == Tagger.load(any_model).tag(TEXT)


def test_weights_for_a_column_that_nothing_computes_are_refused(any_model):
    def edit(manifest):
        columns = manifest["stages"][0]["columns"]
        manifest["stages"][0]["columns"] = {k.replace("kind", "old"): n for k, n in columns.items()}

    with pytest.raises(TawnyError, match="weights for 'old', which this tawny does not compute"):
        Tagger(edit_model(any_model, edit)).tag(TEXT)


def test_unpacking_and_packing_keep_the_bytes(model):
    data = model.read_bytes()
    assert pack(unpack(data, "model"), provenance=read_contents(data)[0]["provenance"]) == data


def test_truncated_foreign_and_newer_models_are_refused(model):
    with zipfile.ZipFile(foreign := io.BytesIO(), "w") as archive:
        archive.writestr("other", "")
    for data, message in [
        (model.read_bytes()[:-100], "cut short"),
        (foreign.getvalue(), "not a tawny"),
        (edit_model(model, lambda manifest: manifest.update(format_version=99)), "upgrade"),
    ]:
        with pytest.raises(TawnyError, match=message):
            Tagger(data).tag(TEXT)


def test_a_failure_of_the_machine_is_not_blamed_on_the_file(model, monkeypatch):
    def fail(stages):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("tawny.model.archive.Scorer", fail)
    with pytest.raises(TawnyError, match=r"cannot open this tawny model .*can't start new thread"):
        Tagger.load(model)


def test_a_changed_byte_is_noticed_in_any_array(model):
    whole = model.read_bytes()
    for entry in zipfile.ZipFile(model).infolist()[:-1]:
        at = entry.header_offset + len(entry.FileHeader()) + entry.file_size // 2
        with pytest.raises(TawnyError, match="damaged"):
            Tagger(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]).tag(TEXT)


def test_nothing_expands_past_its_listed_size_or_past_the_limit(model):
    with pytest.raises(TawnyError, match="damaged"):
        Tagger(edit_model(model, **{"0": zstandard.compress(bytes(10**8))})).tag(TEXT)
    with pytest.raises(TawnyError, match="the limit is 8"):
        huge = edit_model(model, lambda m: m["arrays"]["stage1/values"].update(shape=[10**10, 13]))
        Tagger(huge).tag(TEXT)
