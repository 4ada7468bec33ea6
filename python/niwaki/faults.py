"""Exceptions in users' code, on their way to the user."""

from __future__ import annotations

import contextlib
import pickle
import traceback
from typing import NoReturn

from niwaki._native import NiwakiError


def annotate(error: BaseException, note: str) -> None:
    """Adds a note to an exception, as `add_note` does from Python 3.11 on."""
    vars(error).setdefault("__notes__", []).append(note)


def describe(error: BaseException) -> str:
    """What the command line prints."""
    if isinstance(error, NiwakiError):
        return str(error)
    if isinstance(error.__cause__, WorkerTraceback):
        text = str(error.__cause__)
    else:
        text = "".join(traceback.format_exception(error))
    notes = (note for note in getattr(error, "__notes__", ()) if note not in text)
    return "\n".join(["the game raised an exception", text.strip(), *notes])


class WorkerTraceback(Exception):
    """Where an exception was raised in a worker. It is that exception's ``__cause__``."""


class Failure:
    """An exception on its way home from a worker. It gets there even if it cannot be pickled."""

    def __init__(self, error: BaseException) -> None:
        import cloudpickle

        self.notes: list[str] = getattr(error, "__notes__", [])
        self.summary = f"{type(error).__name__}: {error}"
        self.traceback = "".join(traceback.format_exception(error))
        self.pickled = b""
        with contextlib.suppress(Exception):
            self.pickled = cloudpickle.dumps(error)

    def throw(self) -> NoReturn:
        """Raises the exception itself, or failing that a `RuntimeError` that quotes it."""
        error: BaseException = RuntimeError(self.summary)
        with contextlib.suppress(Exception):
            error = pickle.loads(self.pickled)
        vars(error)["__notes__"] = self.notes
        raise error from WorkerTraceback(f"\n{self.traceback}")
