"""A task as the native code sees it."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

from niwaki.pool import Pool
from niwaki.task_episodes import Game, Job, Session
from niwaki.task_identity import describe


class Host:
    """Plays a game's episodes on its pool. `processes` is 0 for as many as the pool likes."""

    def __init__(self, game: Game, pool: Pool, own_grammar: str | None, is_noisy: bool) -> None:
        self.game = game
        self.pool = pool
        self.is_deterministic: bool | None = False if is_noisy else None
        """What the user said, or replaying episodes has shown."""
        self.defaults = "deterministic = false" if is_noisy else ""
        """The text of a settings file."""
        self._own_grammar = own_grammar
        self._identity: list[tuple[str, str]] = []

    def identity(self) -> list[tuple[str, str]]:
        """What a run records of the task. Each call from Python begins here."""
        self.pool.refresh()
        if not self._identity:
            with self.pool.looking(self.game) as env:
                self._identity = list(describe(self.game, env, self._own_grammar).items())
                self.game = self.game.with_registration(env)
        return self._identity

    def batch_size(self, processes: int) -> int:
        """How many episodes keep the pool busy."""
        return self.pool.batch_size(processes)

    def play(
        self, jobs: Sequence[Job], detail: bytes | None, draws: bool, processes: int
    ) -> list[bytes]:
        """See `Session.play`. Pictures come from an environment of their own, in this process."""
        if draws:
            with closing(Session(self.game)) as session:
                return session.play(jobs, detail, draws)
        return self.pool.do(self.game, partial(Session.play, detail=detail), jobs, processes)

    def try_leaves(self, processes: int) -> None:
        """Gets ready for a run, which also finds out anew whether the game is deterministic."""
        if self.is_deterministic:
            self.is_deterministic = None
        if self._own_grammar is None:
            self.pool.do(self.game, Session.try_leaves, [("", 0, 0)], processes)

    def warn(self, message: str) -> None:
        """Warns at the user's line."""
        frame: Any = inspect.currentframe()
        level = 1
        while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(
            __file__
        ):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, stacklevel=level)
