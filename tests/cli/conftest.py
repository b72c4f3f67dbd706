import io
import sys

import pytest

from tawny.cli import main


@pytest.fixture
def tawny(capsys, monkeypatch):
    """Run the command in this process, and return its standard output."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        main([str(argument) for argument in arguments])
        run.output = capsys.readouterr()
        return run.output.out

    return run
