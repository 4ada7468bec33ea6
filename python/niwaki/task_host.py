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
from niwaki.task_episodes import Game, Job, Session, is_vector
from niwaki.task_identity import describe

NO_SET_UP = """
search = "memetic"
total_steps = 10_000_000
evaluations = 1_000_000
max_blocks = 13
max_numbers = 40
"""
"""The defaults of a task whose leaves come from its spaces."""


class Host:
    """Plays a game's episodes on its pool. `processes` is 0 for as many as the pool likes."""

    def __init__(
        self, game: Game, pool: Pool, own_grammar: str | None, is_noisy: bool, is_derived: bool
    ) -> None:
        self.game = game
        self.pool = pool
        self.is_deterministic: bool | None = False if is_noisy else None
        """What the user said, or replaying episodes has shown."""
        lines = {
            "deterministic = false": is_noisy,
            "linear = false": own_grammar is not None,
            NO_SET_UP: is_derived,
        }
        self.defaults = "\n".join(line for line, applies in lines.items() if applies)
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
                if is_vector(env):
                    self.pool.suit_vectors(is_alone=env.is_alone)
                    if not env.is_seeded:
                        self.is_deterministic = False
        return self._identity

    def play(
        self,
        jobs: Sequence[Job],
        detail: bytes | None,
        draws: bool,
        shares: bool,
        processes: int,
        max_steps: int | None,
    ) -> list[bytes]:
        """Plays or, with a `detail`, traces. Pictures come from an environment of their own."""
        max_steps = max_steps or self.game.max_steps
        if detail is None:
            return self.pool.do(
                self.game,
                partial(Session.play, shares=shares, max_steps=max_steps),
                jobs,
                processes,
            )
        if draws:
            with closing(Session(self.game)) as session:
                return session.trace(jobs, detail, max_steps, draws)
        return self.pool.do(
            self.game, partial(Session.trace, detail=detail, max_steps=max_steps), jobs, processes
        )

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
