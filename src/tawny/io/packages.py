"""The error for work that needs a package which the tagging-only install leaves out."""

from collections.abc import Iterator
from contextlib import contextmanager

from tawny.io.errors import TawnyError


@contextmanager
def naming_missing_package() -> Iterator[None]:
    """Turn a failure to find a dependency into an error that says how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        if not error.name or error.name.startswith("tawny."):
            raise
        raise TawnyError(
            f"this needs {error.name.partition('.')[0]}, which is not installed. If this is the "
            "tagging-only install, `pip install .` in a clone adds the rest"
        ) from error
