"""The DVC stages. Each loads its inputs, calls the library and saves the result."""

import sys
from pathlib import Path

# A queued experiment runs in a copy of the project. It must use that copy's code, and not the
# workspace that an editable install points at.
_SOURCE = Path(__file__).parents[1] / "src"
if (_SOURCE / "tawny").is_dir():
    sys.path.insert(0, str(_SOURCE))
