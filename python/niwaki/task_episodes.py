"""Plays episodes of a user's environment, in this process or in a worker."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import pickle
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from niwaki import _native
from niwaki.faults import Failure, annotate
from niwaki.task_leaves import Leaves
from niwaki.task_pictures import Camera, Picture

Job = tuple[str, int, int]
"""A tree's text, a seed and a case."""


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
        player = f", played by {' '.join(text.split())}" if text else ""
        return f"in the episode of {which}, which is {start}{player}"

    def with_registration(self, env: Any) -> Game:
        """The same game, for a process that has not run the script which registers `env`."""
        name = getattr(getattr(env, "spec", None), "id", None)
        if name is None or is_vector(env):
            return self
        from gymnasium.envs.registration import load_env_creator, registry

        spec = registry.get(name)
        if spec and isinstance(spec.entry_point, str):
            module = spec.entry_point.partition(":")[0]
            if module == "__main__" or hasattr(sys.modules.get(module), "__niwaki_game__"):
                creator: Any = load_env_creator(spec.entry_point)
                spec = dataclasses.replace(spec, entry_point=creator)
        return dataclasses.replace(self, registration=spec)

    def register(self) -> None:
        """Registers the environment in this process."""
        if self.registration is not None:
            import gymnasium

            gymnasium.registry[self.registration.id] = self.registration


class Stage(NamedTuple):
    """What the native loop plays one episode on."""

    env: Any
    seed: int
    max_steps: int | None
    name: Callable[[], str]
    render: Callable[[], Picture]
    rate: int
    """Frames a second."""


def open_env(make_env: Callable[[], Any]) -> Any:
    """A new environment. A vector of them is wrapped, so that it can also play as one."""
    env = make_env()
    if not (hasattr(env, "reset") and hasattr(env, "step")):
        raise TypeError(f"`make_env` returned {env!r}, which has no `reset` and `step`")
    if hasattr(env, "possible_agents"):
        raise TypeError("this environment has several agents; give it to `niwaki.PettingZooTask`")
    if hasattr(env, "num_envs") or hasattr(env, "all_env_ids"):
        from niwaki.vectors import as_vector

        return as_vector(env)
    return env


def is_vector(env: Any) -> bool:
    """Whether it is a `niwaki.vectors.Vector`, which needs Gymnasium to be named."""
    return type(env).__module__ == "niwaki.vectors"


class Session:
    """One environment, made when it is first needed and used for episode after episode."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._env: Any = None
        self._close: Callable[[], Any] = lambda: None

    @property
    def env(self) -> Any:
        """The environment."""
        if self._env is None:
            env = open_env(self.game.make_env)
            self._env = env
            self._close = weakref.finalize(self, getattr(env, "close", lambda: None))
        return self._env

    def play(self, jobs: Sequence[Job], shares: bool, max_steps: int | None) -> list[bytes]:
        """The packed outcome of each job. If it `shares`, trees that act alike play as one."""
        game, results = self.game, dict[int, bytes]()
        if is_vector(self.env):
            return self._play_vector(jobs, max_steps, None)
        alike = itertools.groupby(range(len(jobs)), lambda at: jobs[at][1:] if shares else at)
        waiting = [list(places) for _, places in alike][::-1]
        while waiting:
            texts = [(place, jobs[place][0]) for place in waiting.pop()]
            with self._stage(jobs[texts[0][0]], Camera(None), max_steps) as stage:
                finished, parted = _native.play_episode(game.leaves.native, texts, stage)
            results.update(finished)
            waiting += parted
        return [results[place] for place in range(len(jobs))]

    def trace(
        self, jobs: Sequence[Job], detail: bytes, max_steps: int | None, draws: bool = False
    ) -> list[bytes]:
        """The packed trace of each job."""
        if is_vector(self.env) and self.env.is_seeded and len(jobs) > 1 and not draws:
            return self._play_vector(jobs, max_steps, detail)
        camera, native, results = Camera(self.env if draws else None), self.game.leaves.native, []
        for job in jobs:
            with self._stage(job, camera, max_steps) as stage:
                results.append(_native.trace_episode(native, job[0], stage, detail))
        return results

    def try_leaves(self, jobs: Sequence[Job]) -> list[bytes]:
        """Calls each of the user's functions at the start of each job's episode."""
        for job in jobs:
            with self._stage(job, Camera(None), None) as stage:
                _native.try_leaves(self.game.leaves.native, stage)
        return []

    def close(self) -> None:
        """Closes the environment. The next episode makes a new one."""
        self._env = None
        self._close()

    def _play_vector(
        self, jobs: Sequence[Job], max_steps: int | None, detail: bytes | None
    ) -> list[bytes]:
        game = self.game
        episodes = [(text, game.env_seed(seed, case)) for text, seed, case in jobs]
        played: list[bytes] = self.env.play(
            game.leaves, episodes, max_steps, lambda place: game.name(jobs[place]), detail
        )
        return played

    @contextlib.contextmanager
    def _stage(self, job: Job, camera: Camera, max_steps: int | None) -> Iterator[Stage]:
        game = self.game
        try:
            seed = game.env_seed(*job[1:])
            yield Stage(self.env, seed, max_steps, lambda: game.name(job), camera, camera.rate)
        except BaseException as error:
            annotate(error, game.name(job))
            with contextlib.suppress(Exception):
                self.close()
            raise


Work = Callable[[Session, Sequence[Job]], list[bytes]]

_worker = threading.local()


def do_chunk(pickled_game: bytes, work: Work, jobs: Sequence[Job]) -> list[bytes] | Failure:
    """What an executor runs. Each thread keeps its environment for the next chunk of that game."""
    if getattr(_worker, "pickled_game", None) != pickled_game:
        game = pickle.loads(pickled_game)
        game.register()
        _worker.session, _worker.pickled_game = Session(game), pickled_game
    try:
        return work(_worker.session, jobs)
    except Exception as error:  # noqa: BLE001 - the parent raises it again
        return Failure(error)
