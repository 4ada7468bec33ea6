"""Plays episodes of a user's environment, in this process or in a worker."""

from __future__ import annotations

import contextlib
import dataclasses
import pickle
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from niwaki import _native
from niwaki.faults import Failure, annotate
from niwaki.masks import with_masks
from niwaki.task_leaves import Leaves
from niwaki.task_pictures import Camera

Job = tuple[str, str | None, int, int]
"""A tree's text, its opponent's, a seed and a case."""

Teams = Sequence[Sequence[str]]
"""The agents of each side."""

Results = list[_native.NativeResults]
"""The results of jobs in their order, several to an item."""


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
        text, _, seed, case = job
        which = f"seed {seed}, case {case}" if self.episodes > 1 else f"seed {seed}"
        start = f"env.reset(seed={self.env_seed(seed, case)})"
        player = f", played by {' '.join(text.split())}" if text else ""
        return f"in the episode of {which}, which is {start}{player}"

    def with_registration(self, env: Any) -> Game:
        """The same game, for a process that has not run the script which registers `env`."""
        name = getattr(getattr(env, "spec", None), "id", None)
        if name is None or is_vector(env) or has_agents(env):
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


class Environment(NamedTuple):
    """What the native driver plays on."""

    env: Any
    width: int | None
    needs_values: bool
    has_agents: bool
    camera: Camera


def open_env(make_env: Callable[[], Any]) -> Any:
    """A new environment. A vector of them is wrapped, so that it can also play as one."""
    env = make_env()
    if is_vector(env):
        return env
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


def has_agents(env: Any) -> bool:
    """Whether it is a `niwaki.zoo_game.Turns`, likewise."""
    return type(env).__module__ == "niwaki.zoo_game"


class Session:
    """One environment, made when it is first needed and used for episode after episode."""

    def __init__(self, game: Game, lent: Any = None) -> None:
        self.game = game
        self._env: Any = lent
        self._close: Callable[[], Any] = lambda: None

    @property
    def env(self) -> Any:
        """The environment."""
        if self._env is None:
            self.adopt(open_env(self.game.make_env))
        return self._env

    def adopt(self, env: Any) -> None:
        """Takes an open environment for its own."""
        self._env = env
        self._close = weakref.finalize(self, getattr(env, "close", lambda: None))

    def play(
        self,
        jobs: Sequence[Job],
        plan: bytes,
        teams: Teams | None,
        teaching: _native.NativeTeaching | None = None,
        draws: bool = False,
    ) -> Results:
        """Plays each job. In a game of two sides, a tree without an opponent meets itself."""
        if draws and len(jobs) > 1:
            return [it for job in jobs for it in self.play([job], plan, teams, teaching, draws)]
        game, has_two_sides = self.game, len(teams or ()) == 2
        own = [
            (text, other or (text if has_two_sides else None), game.env_seed(seed, case))
            for text, other, seed, case in jobs
        ]
        with self._environment(teams, draws) as environment:
            played = _native.play_jobs(
                game.leaves.native, environment, own, plan, teaching, lambda at: game.name(jobs[at])
            )
        return [played]

    def observe(self, seed: int, steps: int) -> list[list[float]]:
        """The measures in an episode of at most that many `steps`, in which the idle action is taken."""
        native, name = self.game.leaves.native, self.game.name(("", None, seed, 0))
        with self._environment(None, False) as environment:
            return _native.observe(
                native, environment, ("selector {}", None, seed), steps, lambda _: name
            )

    def try_leaves(self, jobs: Sequence[Job]) -> Results:
        """Calls each of the user's functions at the start of each job's episode."""
        for job in jobs:
            with self._environment(None, False) as environment:
                try:
                    first = environment.env.reset(seed=self.game.env_seed(*job[2:]))
                    _native.try_leaves(self.game.leaves.native, *first)
                except Exception as error:
                    annotate(error, self.game.name(job))
                    raise
        return []

    def close(self) -> None:
        """Closes the environment. The next episode makes a new one."""
        self._env = None
        self._close()

    @contextlib.contextmanager
    def _environment(self, teams: Teams | None, draws: bool) -> Iterator[Environment]:
        """An environment that an exception has left in the middle of a step is not used again."""
        try:
            env, camera = self.env, Camera(self.env if draws else None)
            if is_vector(env):
                yield Environment(env, env.width, env.prepare(self.game.leaves), False, camera)
                return
            if has_agents(env):
                env.teams = teams
            yield Environment(with_masks(env), None, False, has_agents(env), camera)
        except BaseException:
            with contextlib.suppress(Exception):
                self.close()
            raise


Work = Callable[[Session, Sequence[Job]], Results]

_worker = threading.local()


def do_chunk(pickled_game: bytes, work: Work, jobs: Sequence[Job]) -> Results | Failure:
    """What an executor runs. Each thread keeps its environment for the next chunk of that game."""
    if getattr(_worker, "pickled_game", None) != pickled_game:
        game = pickle.loads(pickled_game)
        game.register()
        _worker.session, _worker.pickled_game = Session(game), pickled_game
    try:
        return work(_worker.session, jobs)
    except Exception as error:  # noqa: BLE001 - the parent raises it again
        return Failure(error)
