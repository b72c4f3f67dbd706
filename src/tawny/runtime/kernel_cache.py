"""Compiled kernels on disk, keyed by the content of their source.

Numba's own cache is keyed by the source's path and misses edits to a callee in another file. DVC
runs each queued experiment in a new folder, so it would compile every time, or run stale code.
This uses private parts of Numba, which is why pyproject.toml bounds its version.
"""

import hashlib
import pickle
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from tawny.io.files import write_bytes

_PACKAGE = Path(__file__).parents[1]
# These hold no kernel, but say how kernels are compiled, or hold what they use.
_BESIDES = (
    *("compilers.py", "jit.py", "kernel_cache.py"),
    *("lexicon.py", "parts.py"),
)


def fingerprint(package: Path = _PACKAGE) -> str:
    """A hash of every file that can put code into a kernel, and of how kernels are compiled."""
    versions = (sys.version, numba.__version__, numba.config.BOUNDSCHECK)
    digest = hashlib.sha256(repr(versions).encode())
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if path.name in _BESIDES or re.search(rb"\n@(\w*kernel|intrinsic)", source):
            digest.update(source)
    return digest.hexdigest()[:20]


# Taken now, since the files may change while this process goes on running what it imported.
_AS_IMPORTED = fingerprint()


def cache_folder() -> Path:
    return Path(numba.config.CACHE_DIR or user_cache_path("tawny")) / _AS_IMPORTED


class KernelCache(NullCache):  # type: ignore[misc]
    """A file for each signature: a checksum, then Numba's pickle of the machine code.

    An entry that is damaged is a miss, and one that cannot be written is compiled each time.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__name__}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            entry = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        if entry[:4] != _checksum(entry[4:]):
            return None
        # Numba would first import its whole compiler, which running stored code does not need.
        rtsys.initialize(context)
        try:
            return CompileResult._rebuild(context, *pickle.loads(entry[4:]))
        except (EOFError, ImportError, AttributeError):  # It is empty, or names a class that moved.
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        payload = dumps(compiled._reduce())
        with suppress(OSError):
            if fingerprint() == _AS_IMPORTED:
                write_bytes(self._path(signature, compiled.codegen), _checksum(payload) + payload)

    def _path(self, signature: Any, codegen: Any) -> Path:
        fields = [getattr(argument, "fields", None) for argument in signature]  # of named tuples
        described = repr((signature, fields, codegen.magic_tuple()))
        key = hashlib.sha256(described.encode()).hexdigest()[:20]
        return cache_folder() / f"{self._name}-{key}"


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4)
