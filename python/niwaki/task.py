"""Any Gymnasium environment as the task."""

from __future__ import annotations

import dataclasses
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from niwaki import _native, saved
from niwaki._native import Tree
from niwaki.addresses import split_options
from niwaki.notebook import or_display
from niwaki.policy import Policy
from niwaki.pool import Pool
from niwaki.results import (
    Explanation,
    Improvement,
    Progress,
    Pruned,
    Record,
    Result,
    Score,
    Study,
    StudyProgress,
)
from niwaki.scalars import plain, whole
from niwaki.task_episodes import Game, open_env
from niwaki.task_host import Host
from niwaki.task_leaves import Category, Threshold, Whole
from niwaki.task_setup import leaves_of
from niwaki.teachers import source_of
from niwaki.worlds import World

if TYPE_CHECKING:
    from niwaki.zoo_sides import Sides

AnyPath = str | os.PathLike[str]
AnyTree = Tree | Policy | str


@dataclasses.dataclass(frozen=True)
class GymResult(Result):
    """How a run of a `GymTask` ended, with its trees ready to play."""

    policy: Policy = dataclasses.field(repr=False, compare=False)
    """`tree`, as a function from an observation to an action."""
    pruned_policy: Policy = dataclasses.field(repr=False, compare=False)
    """`pruned_tree`, as such a function."""


class GymTask:
    """An environment, with the conditions and actions that trees play it by.

    An episode's score is the sum of its rewards. A function of the observation also gets `info`
    if it has a second parameter.

    Args:
        make_env: A function that makes the environment, or a `VectorEnv` of it; a `VectorEnv`; or
            an id, as "CartPole-v1" or "envpool:CartPole-v1".
        conditions: Each name with a function of the observation, a `Threshold`, a `Whole` or a
            `Category`. Or a list of names for the numbers of the observation; by default its documented names.
        actions: Each name with the value for `env.step`, or a function of the observation that
            gives it, for one step; or an `Action`, which can last or fail. Or, likewise, a list
            of names for the values of a Discrete space, or for the numbers of another.
        world: The `Grid` or the `Table` of things in the observation. Without it and without
            `conditions`, Niwaki looks for one.
        idle: The action of a step in which the tree does not act: a name in `actions`, a value or
            a function. By default, the first of `actions`.
        max_steps: Cuts episodes short. By default the environment ends them.
        episodes: How many episodes make up a seed, whose score is their sum. Case `c` of seed `s`
            begins with `env.reset(seed=s * episodes + c)`.
        grammar: BNF, as text or a path, to use in place of the one built from the leaves.
        deterministic: Whether an episode follows from its seed and the actions alone. Unless it
            is false that is checked, and then no tree plays the same episode twice.
        processes: How many processes play. By default one a core; with 1, this process does.
        executor: Plays the episodes in place of those processes. It is yours to shut down.
    """

    _is_noisy = False
    _is_derived = False
    _sides: Sides | None = None

    def __init__(
        self,
        make_env: Callable[[], Any] | str | Any,
        conditions: Mapping[str, Callable[..., Any] | Threshold | Whole | Category]
        | Sequence[str]
        | None = None,
        actions: Mapping[str, Any] | Sequence[str] | None = None,
        *,
        world: World | None = None,
        idle: Any = None,
        max_steps: int | None = None,
        episodes: int = 1,
        grammar: AnyPath | None = None,
        deterministic: bool = True,
        processes: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        if isinstance(make_env, str):
            make_env = partial(_make, make_env)
        elif hasattr(make_env, "num_envs"):
            make_env, processes = partial(_lend, make_env), 1 if executor is None else processes
        if not callable(make_env):
            raise TypeError(
                "`make_env` must be a function that makes the environment, such as "
                f'`lambda: gymnasium.make("CartPole-v1")`, or an id, not {make_env!r}'
            )
        if processes is not None and executor is not None:
            raise ValueError("give `processes` or `executor`, not both")
        self._is_derived = not isinstance(conditions, Mapping)
        steps = None if max_steps is None else _count("max_steps", max_steps)
        episodes = _count("episodes", episodes)
        self._pool = Pool(None if processes is None else _count("processes", processes), executor)
        self._leaves, env = leaves_of(make_env, conditions, actions, idle, world)
        self._game = Game(make_env, self._leaves, episodes, steps)
        if env is not None:
            self._pool.adopt(self._game, env)
        if grammar is not None:
            if not (isinstance(grammar, str) and "::=" in grammar):
                grammar = _native.read_text(grammar)
            self._leaves.native.check_grammar(grammar)
        self._own_grammar = grammar
        self._is_noisy = not deterministic

    @property
    def grammar(self) -> str:
        """The BNF that `evolve` uses. Edit a copy and pass it as `grammar` to change it."""
        return self._own_grammar or self._leaves.native.grammar()

    def parse(self, text: str) -> Tree:
        """Reads a tree of this task's leaves from text, in the notation or as XML."""
        return self._leaves.native.parse(text)

    def load(self, path: AnyPath, *, rename: dict[str, str] | None = None) -> Tree:
        """Reads a tree of this task's leaves from a file, such as a run's `best.bt`."""
        return self._leaves.native.load(path, rename)

    def policy(self, tree: AnyTree, seed: int = 0) -> Policy:
        """The tree, or its text, as a function from an observation to an action, for one agent."""
        policy = Policy(self._leaves, str(tree))
        policy.reset(seed)
        return policy

    def score(self, tree: AnyTree, seeds: Iterable[int] | None = None, **settings: Any) -> Score:
        """Plays the tree on `seeds`, by default those of the test set.

        `settings` can be `threads`, `deterministic` and, in a game of two sides, `opponent`.
        """
        return _native.score(self, self._tree(tree), self._seeds(seeds, range(666, 686)), settings)

    def compare(
        self, new: AnyTree, old: AnyTree, seeds: Iterable[int] | None = None, **settings: Any
    ) -> list[Record]:
        """The paired differences of two trees, as `niwaki.compare` gives them."""
        trees, chosen = (self._tree(new), self._tree(old)), self._seeds(seeds, range(666, 686))
        found: list[Record] = json.loads(_native.compare(self, *trees, chosen, settings))
        return found

    def require(
        self, tree: AnyTree, *requirements: str, seeds: Iterable[int] | None = None, **settings: Any
    ) -> list[Record]:
        """A verdict on each of some bounds such as "score>100", as `niwaki.require` gives them."""
        chosen = None if seeds is None else self._seeds(seeds)
        found: list[Record] = json.loads(
            _native.require(self, self._tree(tree), list(requirements), chosen, settings)
        )
        return found

    def losses(
        self,
        tree: AnyTree,
        seeds: Iterable[int] | None = None,
        *,
        where: str | None = None,
        **settings: Any,
    ) -> Record:
        """How the worst episodes of `seeds`, by default 1 to 200, ended; see `niwaki.losses`."""
        chosen = self._seeds(seeds, range(1, 201))
        found: Record = json.loads(_native.losses(self, self._tree(tree), chosen, where, settings))
        return found

    def explain(
        self, tree: AnyTree, seeds: Iterable[int] | None = None, **settings: Any
    ) -> Explanation:
        """Measures what each block does on `seeds`, by default 1 to 20, and the score without it."""
        found = _native.explain(self, self._tree(tree), self._seeds(seeds, range(1, 21)), settings)
        return Explanation(**json.loads(found))

    def prune(
        self,
        tree: AnyTree,
        seeds: Iterable[int] | None = None,
        *,
        trials: int | None = None,
        **settings: Any,
    ) -> Pruned:
        """Removes the parts that do not help on `seeds`, by default 1 to 20.

        It plays at most `trials` or `max_trials` edits (2,000). Any of `test_seeds`, by default 666 to
        685, are refused.
        """
        trials = settings.pop("max_trials", trials)
        return _native.prune(
            self, self._tree(tree), self._seeds(seeds, range(1, 21)), trials, settings
        )

    def watch(
        self,
        tree: AnyTree,
        out: AnyPath = "replay.html",
        seed: int = 1,
        *,
        case: int = 0,
        first: int | None = None,
        last: int | None = None,
        force: bool = False,
        **settings: Any,
    ) -> Path:
        """Plays one episode, and saves its ticks from `first` to `last` as a page (.html) or a .gif.

        The page has the pictures of the environment's `render`, if any, and plots the measures.
        Returns the path of the file. One that is not an earlier replay is replaced only with `force`.
        """
        stretch = dict(self._host.identity())["environment"], out, first, last, force
        _native.watch(self, self._tree(tree), (self._seeds([seed])[0], case), stretch, settings)
        return Path(out)

    def evolve(
        self,
        out: AnyPath,
        *,
        start_from: AnyPath | Tree | Policy | Iterable[AnyPath | Tree | Policy] = (),
        progress: Callable[[Progress], object] | None = None,
        **settings: Any,
    ) -> GymResult:
        """Evolves a tree, and keeps the run in the directory `out`, which must be new or empty.

        `settings` are the keys of a settings file, such as `population`, `evaluations`, `schedule`
        and `seed`; the one named `settings` gives such a file. `start_from` holds trees, tree files
        and runs for the first generation. After Ctrl-C or an exception, `resume` goes on from the
        last finished generation.
        """
        is_one = isinstance(start_from, str | os.PathLike | Tree | Policy)
        starts: Any = [start_from] if is_one else start_from
        settings["start_from"] = [
            it.tree if isinstance(it, Policy) else it for it in starts
        ] or None
        if settings.get("first_seed") is not None:
            self._seeds([settings["first_seed"]])
        return self._with_policies(_native.evolve(self, out, settings, or_display(progress, out)))

    def resume(
        self,
        directory: AnyPath,
        *,
        evaluations: int | None = None,
        total_steps: int | None = None,
        max_seconds: float | None = None,
        target_score: float | None = None,
        rescore: bool = False,
        rename: dict[str, str] | None = None,
        threads: int | None = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> GymResult:
        """Goes on with a run of this task. A limit that is given is a new one for the whole run.

        A task that has changed is refused, unless `rescore` is set or `rename` gives new names.
        """
        limits = {
            "evaluations": evaluations,
            "total_steps": total_steps,
            "max_seconds": max_seconds,
            "target_score": target_score,
            "rescore": rescore,
            "rename": [f"{old}={new}" for old, new in (rename or {}).items()],
            "threads": threads,
        }
        return self._with_policies(
            _native.resume(self, directory, limits, or_display(progress, directory))
        )

    def improve(
        self,
        tree: AnyTree,
        *,
        progress: Callable[[Progress], object] | None = None,
        **settings: Any,
    ) -> Improvement:
        """Searches for a better tree near this one, and compares the two on fresh seeds."""
        return _native.improve(self, self._tree(tree), settings, or_display(progress, None))

    def imitate(
        self,
        teacher: Any,
        out: AnyPath | None = None,
        *,
        improve: bool = True,
        progress: Callable[[Progress], object] | None = None,
        **settings: Any,
    ) -> GymResult:
        """Fits a tree to a teacher and, unless `improve` is false, improves it on the task's reward.

        The teacher is a function from an observation to an action, a model with Stable-Baselines3's
        `predict`, a tree, or recorded play: a CSV file, a folder, a data frame or a list of those. The
        run is kept in `out`, or else in a new temporary directory. `settings` are as for `evolve`,
        and a recording also takes `action_column`, `decimal_mark` and `encoding`.
        """
        out = out or tempfile.mkdtemp(prefix="niwaki-")
        with source_of(teacher) as source:
            return self._with_policies(
                _native.imitate(self, source, out, improve, settings, or_display(progress, out))
            )

    def record(
        self,
        tree: AnyTree,
        out: AnyPath,
        seeds: Iterable[int] | None = None,
        *,
        force: bool = False,
        **settings: Any,
    ) -> Path:
        """Plays the tree on `seeds`, by default 1 to 50, and writes a CSV file that `imitate` reads.

        A file that is not a recording with the same columns is replaced only with `force`.
        """
        chosen = self._seeds(seeds, range(1, 51))
        _native.record(self, self._tree(tree), chosen, out, force, settings)
        return Path(out)

    def study(
        self,
        file: AnyPath,
        out: AnyPath,
        *,
        threads: int | None = None,
        ray: str | None = None,
        progress: Callable[[StudyProgress], object] | None = None,
    ) -> Study:
        """Does the runs of a study file on this task; see `niwaki.study`."""
        return saved.study(file, out, game=self, threads=threads, ray=ray, progress=progress)

    def close(self) -> None:
        """Ends the environment and the worker processes now. They start again when needed."""
        self._pool.close()

    def __enter__(self) -> GymTask:  # noqa: PYI034 - `Self` needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _host(self) -> Host:
        return Host(
            self._game, self._pool, self._own_grammar, self._is_noisy, self._is_derived, self._sides
        )

    def _tree(self, tree: AnyTree | os.PathLike[str]) -> Tree:
        return self.load(tree) if isinstance(tree, os.PathLike) else self.parse(str(tree))

    @staticmethod
    def _seeds(seeds: Iterable[int] | None, default: Iterable[int] = ()) -> list[int]:
        chosen = [whole(seed) for seed in (default if seeds is None else seeds)]
        if min(chosen, default=0) < 0:
            raise ValueError(f"an environment's seed cannot be negative, as {min(chosen)} is")
        return chosen

    def _with_policies(self, result: Result) -> GymResult:
        best, pruned = self.policy(result.tree), self.policy(result.pruned_tree)
        return GymResult(**vars(result), policy=best, pruned_policy=pruned)


def _make(name: str) -> Any:
    name, options = split_options(name)
    if name.startswith("envpool:"):
        from niwaki.vectors import EnvPool

        return EnvPool(name.removeprefix("envpool:"), options)
    from niwaki.known_worlds import make

    return make(name.removeprefix("gym:"), options)


def _lend(vector: Any) -> Any:
    """The user's own vector environment, which is theirs to close."""
    env = open_env(lambda: vector)
    env.close = lambda: None
    return env


def _count(name: str, value: int) -> int:
    value = plain(value)
    if not hasattr(value, "__index__") or value < 1:
        raise ValueError(f"`{name}` must be a whole number, 1 or more, not {value!r}")
    return whole(value)
