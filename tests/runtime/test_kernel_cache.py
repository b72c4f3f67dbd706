import os
import shutil
import subprocess
import sys

import numba
import pytest

from tawny.runtime import kernel_cache
from tawny.runtime.jit import kernel
from tawny.runtime.kernel_cache import fingerprint, read_sources
from tests.projects import ROOT

pytestmark = pytest.mark.slow


def test_the_cache_key_follows_kernel_source_and_not_its_place(tmp_path):
    def key_after_editing(name, file):
        copy = shutil.copytree(ROOT / "src/tawny", tmp_path / name)
        (copy / file).write_bytes((copy / file).read_bytes() + b"# edited\n")
        return fingerprint("tawny.decoding.viterbi", read_sources(copy))

    key = fingerprint("tawny.decoding.viterbi", read_sources())
    assert key_after_editing("plain", "trainer.py") == key
    assert key_after_editing("another kernel", "knowledge/svd.py") == key
    assert key_after_editing("itself", "decoding/viterbi.py") != key
    assert key_after_editing("callee", "decoding/lattice.py") != key
    assert key_after_editing("intrinsic", "runtime/simd.py") != key
    assert key_after_editing("options", "runtime/jit.py") != key


@pytest.mark.parametrize(
    "statement",
    [
        "from tawny.limits.sizes import SIZE",
        "from tawny.limits import other, sizes as s",
        "from tawny.limits import (\n    other,\n    sizes,\n)",
        "from tawny.limits import SIZE",
    ],
)
def test_the_cache_key_follows_constants_that_a_kernel_imports(tmp_path, statement):
    def key_after_writing(file, text):
        (tmp_path / file).write_text(f'"""A module."""\n{text}\n')
        return fingerprint("tawny.loops", read_sources(tmp_path))

    (tmp_path / "limits").mkdir()
    if statement == "from tawny.limits import SIZE":
        key_after_writing("limits/__init__.py", "from tawny.limits.sizes import SIZE")
    key_after_writing("limits/sizes.py", "SIZE = 1")
    before = key_after_writing("loops.py", f"{statement}\n@kernel\ndef loop(): ...")
    assert key_after_writing("limits/unused.py", "SIZE = 2") == before
    assert key_after_writing("limits/sizes.py", "SIZE = 2") != before


def run_a_kernel(cache):
    """Return a kernel's result in a new process, and whether the kernel came from the cache."""
    code = """if True:
        import numpy
        from tawny.runtime import hashing
        codes = hashing.factorize(numpy.array([7, 3, 7])).codes
        print(codes, bool(hashing.insert._for_python.stats.cache_hits))
    """
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


def test_a_damaged_entry_is_a_miss_and_is_replaced(tmp_path):
    assert run_a_kernel(tmp_path) == "[0 1 0] False"
    (entry,) = tmp_path.glob("*/*.insert-*")
    whole = entry.read_bytes()
    for damaged in (whole[:-99], b"", whole[:999] + bytes(9) + whole[1008:]):
        entry.write_bytes(damaged)
        assert run_a_kernel(tmp_path) == "[0 1 0] False"
    assert run_a_kernel(tmp_path) == "[0 1 0] True"


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Run a new copy of one kernel with an empty cache, and return whether it came from there."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(kernel_cache, "save_failures", [])

    def run():
        def double(number):
            return 2 * number

        double.__module__ = "tawny.runtime.hashing"
        compiled = kernel(double)
        assert compiled(21) == 42
        return bool(compiled._for_python.stats.cache_hits)

    return run


def test_a_cache_that_cannot_be_written_is_done_without_and_reported_once(start, tmp_path, caplog):
    (tmp_path / "cache").touch()
    assert [start(), start()] == [False, False]
    (message,) = caplog.messages
    assert str(tmp_path / "cache") in message and "Set NUMBA_CACHE_DIR" in message


def test_a_user_without_a_home_folder_does_without_the_cache(start, monkeypatch, caplog):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert not start()
    assert "no home folder" in caplog.text


@pytest.mark.parametrize("pattern", ["cache", "cache/*", "cache/*/*"])
def test_nothing_is_loaded_that_every_user_can_write(start, tmp_path, pattern):
    assert [start(), start()] == [False, True]
    (path,) = tmp_path.glob(pattern)
    path.chmod(0o1777)
    assert not start()


def test_nothing_is_loaded_that_belongs_to_another_user(start, tmp_path, caplog):
    if os.geteuid():
        pytest.skip("only root can give a folder away")
    start()
    os.chown(tmp_path / "cache", 54321, -1)
    assert not start()
    assert "belongs to another user" in caplog.text


def test_the_cache_works_under_a_umask_that_hides_nothing(start):
    previous = os.umask(0)
    try:
        assert [start(), start()] == [False, True]
    finally:
        os.umask(previous)
