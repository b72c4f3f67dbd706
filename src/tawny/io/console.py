"""The log messages, progress bars and errors that commands and stages show on standard error."""

import atexit
import gc
import logging
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from tawny.io.errors import TawnyError

log = logging.getLogger("tawny")

SECONDS_BETWEEN_LOG_LINES = 5.0
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Return the text with terminal control characters replaced by JSON-style escapes."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, because a progress bar swaps it to stay below the text.
        print(escape_controls(record.getMessage()), file=sys.stderr)


@contextmanager
def console_session() -> Iterator[None]:
    """Set up logging for a command, and turn its expected errors into a message and exit code."""
    # Imports make many objects and no garbage. Collecting as often as Python does by default would
    # add 5% to the wall time of `tawny tag english` on one sentence, and 2% to longer commands.
    gc.set_threshold(100_000)
    # Nothing needs collecting at exit, where it would add 15% to that command on one sentence.
    atexit.register(gc.freeze)
    handler = _StderrHandler()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    # Dask's client logs tracebacks when it loses its scheduler, which we report as an error.
    logging.getLogger("distributed.client").disabled = True
    # Exiting by an exception lets half-written temporary files be removed.
    previous_handlers = {
        number: signal.signal(number, lambda received, _: sys.exit(128 + received))
        for number in signal.Signals
        # nohup has SIGHUP ignored, and that must hold.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    except BrokenPipeError:
        # The reader, such as `head`, has exited. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except TawnyError as error:
        sys.exit(escape_controls(f"error: {error}"))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        sys.exit(escape_controls(f"error: {cause}"))
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        for number, previous in previous_handlers.items():
            signal.signal(number, previous)
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def warnings_only() -> Iterator[None]:
    """Hide progress and log messages below the level of a warning, until the block ends."""
    level = log.level
    log.setLevel(logging.WARNING)
    try:
        yield
    finally:
        log.setLevel(level)


@contextmanager
def progress(task: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a thread-safe function `advance(steps)` that reports progress towards `total`.

    A terminal shows a progress bar. Elsewhere, a line is logged every few seconds. Both show the
    time that is left.
    """
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
            task_id = bar.add_task(escape(task), total=total)
            yield lambda steps: bar.advance(task_id, steps)
        return

    started = time.monotonic()
    done, last_logged = 0, started
    lock = threading.Lock()

    def advance(steps: int) -> None:
        nonlocal done, last_logged
        with lock:
            done += steps
            if time.monotonic() - last_logged >= SECONDS_BETWEEN_LOG_LINES:
                last_logged = time.monotonic()
                seconds_left = (last_logged - started) * max(total - done, 0) / max(done, 1)
                time_left = timedelta(seconds=round(seconds_left))
                log.info("%s: %d%%, %s left", task, 100 * done // max(total, 1), time_left)

    log.info("%s", task)
    yield advance
