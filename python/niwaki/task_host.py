"""A task as the native code sees it."""

from __future__ import annotations

import inspect
import os
import warnings
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from niwaki._native import NativeTeaching
from niwaki.pool import Pool
from niwaki.task_episodes import Game, Job, Results, Session, Teams, is_vector
from niwaki.task_identity import describe

if TYPE_CHECKING:
    from niwaki.zoo_sides import Sides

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
        self,
        game: Game,
        pool: Pool,
        own_grammar: str | None,
        is_noisy: bool,
        is_derived: bool,
        teams: Sides | None,
    ) -> None:
        self.game = game
        self.teams = teams
        """How its agents relate, if it has agents."""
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

    def sides(self, stated: str | None) -> int | None:
        """How many sides its agents form. While that is open, 2, so that nothing is refused for it yet."""
        if self.teams is None:
            return None
        teams = self.teams.find(stated)
        return 2 if teams is None else len(teams)

    def line_up(self, stated: str | None) -> Teams | None:
        """The agents of each side, which must be settled."""
        return None if self.teams is None else self.teams.settled(stated)

    def notes(self, stated: str | None) -> list[str]:
        """What the user should know of how the game was understood."""
        return [self.teams.describe(stated)] if self.teams else []

    def has_leaves(self, recorded: str) -> bool:
        """Whether those that a program's run has `recorded` are its own."""
        own = {it.name for it in self.game.leaves.all} | {"Idle"}
        names = {leaf.split()[0] for leaf in recorded.split(", ")}
        return {
            it if it in own else it.removesuffix("Above").removesuffix("Below") for it in names
        } == own

    def play(
        self,
        jobs: Sequence[Job],
        plan: bytes,
        teams: Teams | None,
        draws: bool,
        teaching: NativeTeaching | None,
        processes: int,
    ) -> Results:
        """Pictures and teachers need an environment of their own, in this process."""
        if draws or teaching:
            with closing(Session(self.game)) as session:
                return session.play(jobs, plan, teams, teaching, draws)
        return self.pool.do(
            self.game, partial(Session.play, plan=plan, teams=teams), jobs, processes
        )

    def try_leaves(self, processes: int) -> None:
        """Gets ready for a run, which also finds out anew whether the game is deterministic."""
        if self.is_deterministic:
            self.is_deterministic = None
        if self._own_grammar is None:
            self.pool.do(self.game, Session.try_leaves, [("", None, 0, 0)], processes)

    def warn(self, message: str) -> None:
        """Warns at the user's line."""
        frame: Any = inspect.currentframe()
        level = 1
        while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(
            __file__
        ):
            frame, level = frame.f_back, level + 1
        warnings.warn(message, stacklevel=level)
