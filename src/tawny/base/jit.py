"""The `kernel` decorator: Numba compilation with a cache that is keyed by content.

Numba's own cache is keyed by the source's path and misses edits to a callee in another file. DVC
runs each queued experiment in a new folder, so it would compile every time, or run stale code.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import UserProvidedCacheLocator
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def fingerprint(package: Path = Path(__file__).parents[1]) -> str:
    """A hash of every file that can put code into a kernel, and of how kernels are compiled."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if re.search(rb"@(leaf_kernel|kernel|intrinsic)", source):
            digest.update(source)
    return digest.hexdigest()[:20]


class ContentLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        root = Path(numba.config.CACHE_DIR or user_cache_path("tawny"))
        return str(root / fingerprint() / Path(self._py_file).parent.name)

    def get_source_stamp(self) -> str:
        return fingerprint()

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "ContentLocator":
        locator = cls(function, file)
        locator.ensure_cache_path()
        return locator


def kernel(function: Function) -> Function:
    """Compile on first use. Kernels release the GIL, so a thread pool runs them in parallel."""
    return _compile(function, _nrt=True)


def leaf_kernel(function: Function) -> Function:
    """A kernel that neither makes nor returns an array, compiled without reference counting.

    Numba counts references, atomically, each time an array is taken out of a tuple. In a small
    function that costs more than the work.
    """
    return _compile(function, _nrt=False)


def _compile(function: Function, **options: bool) -> Function:
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    others = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{ContentLocator.__name__}"
    try:
        with suppress(OSError):  # With nowhere to write, each process compiles for itself.
            compiled.enable_caching()
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = others
    return cast(Function, compiled)
