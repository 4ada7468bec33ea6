"""Shows a run's progress in a notebook: a bar, the score and the current tree."""

from __future__ import annotations

import html
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from niwaki.results import Progress

PAUSE_SECONDS = 0.5

Listener = Callable[[Progress], object]


def or_display(given: Listener | None, out: str | os.PathLike[str] | None) -> Listener | None:
    """The user's function or else, in a notebook, one that shows the run in the directory `out`."""
    ipython: Any = sys.modules.get("IPython")
    if given is not None or not hasattr(ipython and ipython.get_ipython(), "kernel"):
        return given
    return _Display(None if out is None else Path(out) / "best.bt")


class _Display:
    def __init__(self, tree_file: Path | None) -> None:
        self._tree_file = tree_file
        self._handle: Any = None
        self._began = self._due = time.monotonic()
        self._first_share = 0.0

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if now < self._due and progress.share < 1:
            return
        self._due = now + PAUSE_SECONDS
        display: Any = sys.modules["IPython"].display
        if self._handle is None:
            self._began, self._first_share = now, progress.share
            self._handle = display.display(display.HTML(""), display_id=True)
        self._handle.update(display.HTML(self._markup(progress, now - self._began)))

    def _markup(self, progress: Progress, seconds: float) -> str:
        share, file = progress.share, self._tree_file
        facts = [f"{share:.0%}"]
        if self._first_share < share < 1:
            facts.append(f"{seconds * (1 - share) / (share - self._first_share):.0f} s left")
        if progress.fresh_score is not None:
            facts.append(
                f"fresh score {progress.fresh_score:.5g} ± {progress.fresh_error or 0:.3g}"
            )
        tree = file.read_text(encoding="utf-8") if file and file.exists() else ""
        return f'<progress value="{share}"></progress> {", ".join(facts)}<pre>{html.escape(tree)}</pre>'
