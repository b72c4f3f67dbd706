"""The `tawny study` command."""

import subprocess
import sys
from importlib import import_module


def study() -> None:
    """Compare the variants of study/params.yaml on this project's data, into reports/study."""
    import_module("dvc")  # Where it is missing, this gives the usual message.
    # The study is not a DVC stage, since one that has never run would make `dvc status` fail.
    for arguments in (["dvc", "repro", "knowledge"], ["pipeline.study"]):
        if code := subprocess.run([sys.executable, "-m", *arguments]).returncode:
            sys.exit(code)
