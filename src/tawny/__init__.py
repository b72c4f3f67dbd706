"""Named-entity recognition with Brown clusters and a two-stage CRF."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tawny.io.errors import TawnyError
from tawny.io.packages import naming_missing_package

if TYPE_CHECKING:
    from tawny.features.decorators import sentence_feature, word_feature
    from tawny.tagger import Tagger
    from tawny.tagging.entities import Entity
    from tawny.trainer import train

__version__ = "0.3.0"
__all__ = [
    "Entity",
    "Tagger",
    "TawnyError",
    "__version__",
    "sentence_feature",
    "train",
    "word_feature",
]

_MODULE_OF = {
    "Entity": "tagging.entities",
    "Tagger": "tagger",
    "train": "trainer",
    "word_feature": "features.decorators",
    "sentence_feature": "features.decorators",
}


def __getattr__(name: str) -> Any:
    # These imports are deferred, so that `tawny --help` and the early stages start quickly.
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'tawny' has no attribute {name!r}")
    with naming_missing_package():
        return getattr(import_module(f"tawny.{_MODULE_OF[name]}"), name)
