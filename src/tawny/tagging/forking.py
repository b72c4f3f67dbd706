"""Tagging from a forked process, as under `multiprocessing` or a pre-forking web server.

polars' threads do not survive a fork, and a child that uses them waits for ever. So a forked child
starts one fresh Python process, and hands its calls to that.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any


class _Helper:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None
        self.holds: object = None


_helper: _Helper | None = None


def _after_fork() -> None:
    global _helper
    _helper = _Helper() if "polars" in sys.modules else None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def is_forked() -> bool:
    return _helper is not None


def call_in_helper(target: object, key: object, method: str, arguments: tuple[Any, ...]) -> Any:
    """`target.method(*arguments)`. The target is sent again only when its key changes."""
    helper = _helper
    assert helper
    with helper.lock:
        if helper.process is None:
            serve = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as m; m.serve()"
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            helper.process = subprocess.Popen([sys.executable, "-c", serve], **pipes)  # type: ignore[call-overload]
        requests, answers = helper.process.stdin, helper.process.stdout
        assert requests and answers
        try:
            pickle.dump((None if helper.holds == key else target, method, arguments), requests)
            requests.flush()
            failed, result = pickle.load(answers)
        except BaseException:
            # An answer may still be on its way, and must not be taken for the next call's.
            helper.process.kill()
            helper.process.wait()
            helper.process = helper.holds = None
            raise
        helper.holds = key
    if failed:
        raise result
    return result


def serve() -> None:
    target = None
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            sent, method, arguments = pickle.load(sys.stdin.buffer)
            target = sent or target
            try:
                answer = False, getattr(target, method)(*arguments)
            except Exception as error:
                answer = True, error
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
