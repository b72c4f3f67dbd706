import pytest

from tawny.runtime import kernel_cache
from tests.kernels import forget_kernels, loaded_kernels

pytestmark = pytest.mark.slow


def test_training_and_tagging_need_no_other_kernel(tawny, folder, tmp_path, monkeypatch):
    forget_kernels(monkeypatch)
    tawny("compile", "--training")
    assert str(kernel_cache.cache_folder()) in tawny.output.err
    ready = loaded_kernels()
    tawny("train", folder / "eng.testa", "-o", tmp_path / "model")
    for model in ("english", tmp_path / "model"):
        tawny("tag", model, folder / "eng.testb", "--to", "conll")
        tawny("tag", model, "--to", "redacted", stdin=b"Write to Kalo Mira, at km@example.org.")
        tawny("explain", model, "Kalo Mira flew to Zuvenia.")
    assert loaded_kernels() == ready


def test_a_cache_that_was_not_filled_is_an_error(tawny, model, monkeypatch):
    monkeypatch.setattr(kernel_cache, "save_failures", ["/cache: Read-only file system"])
    with pytest.raises(SystemExit, match="not filled: /cache: Read-only"):
        tawny("compile", model)


@pytest.mark.parametrize("command", [["compile"], ["serve", "--port", 0]])
def test_a_model_that_cannot_read_raw_text_is_refused(tawny, tmp_path, command):
    (tmp_path / "a.conll").write_text("Kalo NNP B-PER\nleft VBD O\n\n" * 5)
    flags = "--preset", "local", "--set", "features.columns=[1]"
    tawny("train", tmp_path / "a.conll", *flags, "-o", tmp_path / "model")
    with pytest.raises(SystemExit, match="reads extra columns, which raw text lacks"):
        tawny(*command, tmp_path / "model")
