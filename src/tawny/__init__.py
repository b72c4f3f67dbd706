"""Named-entity recognition with Brown clusters and a two-stage CRF."""

from typing import TYPE_CHECKING, Any

from tawny.base.errors import TawnyError

if TYPE_CHECKING:
    from tawny.tagger import Entity, Tagger

__all__ = ["Entity", "Tagger", "TawnyError"]


def __getattr__(name: str) -> Any:
    # Deferred, so that `tawny --help` and the early pipeline stages do not load the models.
    if name in ("Entity", "Tagger"):
        from tawny import tagger

        return getattr(tagger, name)
    raise AttributeError(f"module 'tawny' has no attribute {name!r}")
