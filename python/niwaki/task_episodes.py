"""Plays episodes of a user's environment, in this process or in a worker."""

from __future__ import annotations

import contextlib
import math
import pickle
import threading
import traceback
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from niwaki.task_leaves import Leaves

Job = tuple[str, int, int]
"""A tree's text, a seed and a case."""

Ending = tuple[float, int, bool]
"""The sum of the rewards, the number of steps, and whether the episode terminated."""

Outcome = tuple[float, int, bool, int]
"""An `Ending`, and a bit for each block of the tree that acted."""

STEP_LIMIT = 1_000_000


@dataclass(frozen=True)
class Game:
    """All that it takes to play an episode."""

    make_env: Callable[[], Any]
    leaves: Leaves
    episodes: int
    max_steps: int | None
    registration: Any = None
    """The environment's entry in Gymnasium's registry, which a new process may lack."""

    def env_seed(self, seed: int, case: int) -> int:
        """What `reset` is given."""
        return seed * self.episodes + case

    def name(self, job: Job) -> str:
        """Names an episode so that the user can play it again."""
        text, seed, case = job
        which = f"seed {seed}, case {case}" if self.episodes > 1 else f"seed {seed}"
        start = f"env.reset(seed={self.env_seed(seed, case)})"
        return f"in the episode of {which}, which is {start}, played by {' '.join(text.split())}"


@dataclass
class Party:
    """Trees that have made the same choices so far in one episode."""

    ticks: dict[Job, Callable[[Any], int | None]]
    choices: list[int | None]


class Table:
    """One environment, made when it is first needed and used for episode after episode.

    Trees that act alike share its steps. One that acts otherwise waits where it is, until the
    environment has been reset and brought back to that step.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.playing: Job = ("", 0, 0)
        """The job that an exception belongs to."""
        self._env: Any = None
        self._close: Callable[[], Any] = lambda: None

    def play(self, jobs: Sequence[Job]) -> list[Outcome]:
        """An outcome for each job."""
        native = self.game.leaves.native
        episodes: dict[tuple[int, int], Party] = {}
        runners = {job: native.runner(native.parse(job[0])) for job in jobs}
        for job, runner in runners.items():
            party = episodes.setdefault(job[1:], Party({}, []))
            party.ticks[job] = runner.tick
        waiting, outcomes = list(reversed(episodes.values())), {}
        while waiting:
            party = waiting.pop()
            outcome = self._play(party, waiting)
            outcomes.update(dict.fromkeys(party.ticks, outcome))
        return [(*outcomes[job], runners[job].active_blocks()) for job in jobs]

    def _play(self, party: Party, waiting: list[Party]) -> Ending:
        """Plays the first tree's episode to its end. Trees that differ move to `waiting`."""
        game, choices = self.game, party.choices
        first = self.playing = next(iter(party.ticks))
        if self._env is None:
            self._env = game.make_env()
            self._close = weakref.finalize(self, close_env, self._env)
        step, action, total = self._env.step, game.leaves.action, 0.0
        seen, _ = self._env.reset(seed=game.env_seed(*first[1:]))
        for done in range(game.max_steps or STEP_LIMIT):
            if done == len(choices):
                self._choose(party, seen, waiting)
                self.playing = first
            seen, reward, terminated, truncated, _ = step(action(choices[done], seen))
            total += float(reward)
            if not math.isfinite(total):
                shown = "NaN" if math.isnan(total) else reward
                raise ValueError(
                    f"the reward of step {done + 1} is {shown}, but rewards must add up to a "
                    f"finite number; this was {game.name(first)}"
                )
            if terminated or truncated:
                return total, done + 1, bool(terminated)
        if game.max_steps is None:
            raise ValueError(f"an episode goes on after {STEP_LIMIT:,} steps; set `max_steps`")
        return total, game.max_steps, False

    def _choose(self, party: Party, seen: Any, waiting: list[Party]) -> None:
        """Ticks every tree, and keeps those that choose as the first does."""
        sides: dict[int | None, list[Job]] = {}
        for job, tick in party.ticks.items():
            self.playing = job
            sides.setdefault(tick(seen), []).append(job)
        chosen, *others = sides
        for other in others:
            ticks = {job: party.ticks.pop(job) for job in sides[other]}
            waiting.append(Party(ticks, [*party.choices, other]))
        party.choices.append(chosen)

    def close(self) -> None:
        """Closes the environment. The next episode makes a new one."""
        self._env = None
        self._close()


def close_env(env: Any) -> None:
    """Closes an environment that can be closed."""
    if hasattr(env, "close"):
        env.close()


def annotate(error: BaseException, note: str) -> None:
    """Adds a note to an exception, as `add_note` does from Python 3.11 on."""
    vars(error).setdefault("__notes__", []).append(note)


class WorkerTraceback(Exception):
    """Where an exception was raised in a worker. It is that exception's ``__cause__``."""


class Failure:
    """An exception on its way home from a worker. It gets there even if it cannot be pickled."""

    def __init__(self, error: BaseException, episode: str) -> None:
        import cloudpickle

        self.episode = episode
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
        annotate(error, self.episode)
        raise error from WorkerTraceback(f"\n{self.traceback}")


_worker = threading.local()


def play_chunk(pickled_game: bytes, jobs: Sequence[Job]) -> list[Outcome] | Failure:
    """What an executor runs. Each thread keeps its environment for the next chunk of that game."""
    if getattr(_worker, "pickled_game", None) != pickled_game:
        game = pickle.loads(pickled_game)
        if game.registration is not None:
            import gymnasium

            gymnasium.registry[game.registration.id] = game.registration
        _worker.table, _worker.pickled_game = Table(game), pickled_game
    table: Table = _worker.table
    try:
        return table.play(jobs)
    except Exception as error:  # noqa: BLE001 - the parent raises it again
        with contextlib.suppress(Exception):
            table.close()
        return Failure(error, table.game.name(table.playing))
