"""Named-entity recognition with Brown clusters and a two-stage CRF."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tawny.io.errors import TawnyError

if TYPE_CHECKING:
    from tawny.tagger import Tagger
    from tawny.tagging.entities import Entity
    from tawny.trainer import train

__all__ = ["Entity", "Tagger", "TawnyError", "train"]

_HOMES = {"Entity": "tagging.entities", "Tagger": "tagger", "train": "trainer"}


def __getattr__(name: str) -> Any:
    # Deferred, so that `tawny --help` and the early pipeline stages do not load the models.
    if name not in _HOMES:
        raise AttributeError(f"module 'tawny' has no attribute {name!r}")
    return getattr(import_module(f"tawny.{_HOMES[name]}"), name)
