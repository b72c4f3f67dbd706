"""Describing an unexpected exception without its message, which may quote a user's text."""

import traceback


class WorkerError(Exception):
    """A worker process failed or died. The message holds none of the user's text."""


def describe_failure(error: BaseException) -> str:
    """Return the exception's type and the lines of code that led to it."""
    if isinstance(error, WorkerError):
        return str(error)
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}".strip()
