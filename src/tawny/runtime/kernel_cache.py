"""A disk cache of compiled kernels, keyed by the content of their source.

Numba's own cache is keyed by the source's path, and misses edits to a callee in another file. DVC
runs each queued experiment in a new folder, so with that cache it would compile every time, or run
stale code. This module uses private parts of Numba, which is why pyproject.toml bounds its version.
"""

import hashlib
import logging
import os
import pickle
import re
import stat
import sys
import zlib
from collections.abc import Callable, Mapping
from functools import cache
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
_IMPORT = re.compile(rb"\nfrom (tawny[\w.]*) import (\([^)]*\)|.*)")


def read_sources(package: Path = _PACKAGE) -> dict[str, bytes]:
    """Return the source of each of the package's modules, by the module's name."""
    return {_module_name(path, package): path.read_bytes() for path in package.rglob("*.py")}


def fingerprint(module: str, sources: Mapping[str, bytes]) -> str:
    """Return a hash of the source that can affect a module's kernels, and of how they are compiled.

    Numba compiles a kernel's callees and constants into it. The hash therefore covers the module,
    and all that it imports by `from tawny...`, directly or indirectly.
    """
    pending, covered = [module], set()
    while pending:
        name = pending.pop()
        if name in sources and name not in covered:
            covered.add(name)
            pending += _imported_names(sources[name])
    versions = (sys.version, numba.__version__, numba.config.BOUNDSCHECK)
    digest = hashlib.sha256(repr(versions).encode())
    for name in sorted(covered):
        digest.update(sources[name])
    return digest.hexdigest()[:20]


def _module_name(path: Path, package: Path) -> str:
    parts = path.with_suffix("").parts[len(package.parts) :]
    return ".".join(["tawny", *parts]).removesuffix(".__init__")


@cache
def _imported_names(source: bytes) -> list[str]:
    """Return each module that is imported from, and each imported name, which may be a module."""
    imported = []
    for module, names in _IMPORT.findall(source):
        imported += [module, *(module + b"." + name for name in re.findall(rb"\w+", names))]
    return [name.decode() for name in imported]


# These are read on import, since the files may change while the process runs the old code.
_IMPORTED_SOURCES = read_sources()

# Each kernel that this process could not store adds the reason to this list.
save_failures: list[str] = []


def cache_folder() -> Path:
    """Return the cache's folder, which may not exist yet, or raise OSError if there can be none."""
    try:
        return Path(numba.config.CACHE_DIR or user_cache_path("tawny"))
    except RuntimeError:
        raise OSError("this user has no home folder") from None


class KernelCache(NullCache):  # type: ignore[misc]
    """The cache of one kernel, with a file for each signature.

    A file holds a checksum, and then Numba's pickle of the machine code. A damaged file counts as a
    miss, and so does one that another user could have written. If the file cannot be written, each
    process compiles the kernel again, and logs one warning.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._module, self._name = function.__module__, function.__name__
        self._fingerprint = fingerprint(self._module, _IMPORTED_SOURCES)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled kernel for a signature, or None on a miss."""
        try:
            path = self._path(signature, context.codegen())
            for part in (path.parents[1], path.parent, path):
                _require_trusted(part)
            entry = path.read_bytes()
        except OSError:
            return None
        if entry[:4] != _checksum(entry[4:]):
            return None
        # Numba's own cache calls `context.refresh()`, which imports its whole compiler. Stored code
        # needs only the runtime, and the import would add over 10% to a short `tawny tag`.
        rtsys.initialize(context)
        try:
            return CompileResult._rebuild(context, *pickle.loads(entry[4:]))
        except (EOFError, ImportError, AttributeError):
            return None  # The entry is empty, or names a class that has moved.

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store a compiled kernel, unless the source has changed since it was imported."""
        payload = dumps(compiled._reduce())
        try:
            if fingerprint(self._module, read_sources()) == self._fingerprint:
                _store(self._path(signature, compiled.codegen), _checksum(payload) + payload)
        except OSError as error:
            _report_failure(error)

    def _path(self, signature: Any, codegen: Any) -> Path:
        # A signature's text omits the field names of named tuples, so they are added.
        fields = [getattr(argument, "fields", None) for argument in signature]
        description = repr((signature, fields, codegen.magic_tuple()))
        key = hashlib.sha256(description.encode()).hexdigest()[:20]
        return cache_folder() / self._fingerprint / f"{self._module}.{self._name}-{key}"


def _require_trusted(path: Path) -> None:
    """Raise OSError if a stranger can write to a path, since loading an entry runs its code.

    Root and the owner of tawny's own files are no strangers, because they can change the program.
    """
    if sys.platform == "win32":
        return  # Windows has access lists, which `stat` does not show.
    status = path.stat()
    if status.st_mode & stat.S_IWOTH:
        raise OSError(f"{path}: every user can write to it")
    if status.st_uid not in (os.geteuid(), 0, _PACKAGE.stat().st_uid):
        raise OSError(f"{path}: it belongs to another user")


def _store(path: Path, entry: bytes) -> None:
    # The modes are given so that what is written is trusted later, whatever the umask.
    for folder in (path.parents[1], path.parent):
        folder.mkdir(0o755, parents=True, exist_ok=True)
        _require_trusted(folder)
    write_bytes(path, entry)
    path.chmod(0o644)


def _report_failure(error: OSError) -> None:
    save_failures.append(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    if len(save_failures) == 1:
        # Importing `log` from the console's module would tie every kernel's key to that file.
        logging.getLogger("tawny").warning(
            "tawny cannot store its compiled code, so every start compiles it again (%s). Set "
            "NUMBA_CACHE_DIR to a folder that only this user can write to, or to one that "
            "`tawny compile` has filled.",
            save_failures[0],
        )


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4)
