"""Any Gymnasium environment as the task."""

from __future__ import annotations

import dataclasses
import operator
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from niwaki import _native
from niwaki._native import Tree
from niwaki.grammar_builder import build_grammar
from niwaki.policy import Policy
from niwaki.pool import Pool
from niwaki.results import Progress, Pruned, Result, Score
from niwaki.task_episodes import Game, close_env
from niwaki.task_identity import describe
from niwaki.task_leaves import Leaves, Threshold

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

    An episode's score is the sum of its rewards. It must follow from the seed that `reset` is
    given and the actions alone, since a tree is not played twice on the same episode.

    Args:
        make_env: A function that makes the environment, or the id of a registered one.
        conditions: Each name with a function of the observation, or a `Threshold`.
        actions: Each name with the value for `env.step`, or a function of the observation that
            gives it. An action takes one step.
        idle: The action of a step in which the tree does not act: a name in `actions`, a value or
            a function. By default, the first of `actions`.
        max_steps: Cuts episodes short. By default the environment ends them.
        episodes: How many episodes make up a seed, whose score is their sum. Case `c` of seed `s`
            begins with `env.reset(seed=s * episodes + c)`.
        grammar: BNF, as text or a path, to use in place of the one built from the leaves.
        processes: How many processes play. By default one a core; with 1, this process does.
        executor: Plays the episodes in place of those processes. It is yours to shut down.
    """

    def __init__(
        self,
        make_env: Callable[[], Any] | str,
        conditions: Mapping[str, Callable[[Any], Any] | Threshold],
        actions: Mapping[str, Any],
        *,
        idle: Any = None,
        max_steps: int | None = None,
        episodes: int = 1,
        grammar: AnyPath | None = None,
        processes: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        if isinstance(make_env, str):
            make_env = partial(_make, make_env)
        if not callable(make_env):
            raise TypeError(
                "`make_env` must be a function that makes the environment, such as "
                f'`lambda: gymnasium.make("CartPole-v1")`, or an id, not {make_env!r}'
            )
        if processes is not None and executor is not None:
            raise ValueError("give `processes` or `executor`, not both")
        self._leaves = Leaves.named(conditions, actions, idle)
        steps = None if max_steps is None else _count("max_steps", max_steps)
        self._game = Game(make_env, self._leaves, _count("episodes", episodes), steps)
        self._pool = Pool(None if processes is None else _count("processes", processes), executor)
        if grammar is not None:
            if not (isinstance(grammar, str) and "::=" in grammar):
                grammar = _native.read_grammar_file(grammar)
            self._leaves.native.check_grammar(grammar)
        self._own_grammar = grammar

    @property
    def grammar(self) -> str:
        """The BNF that `evolve` uses. Edit a copy and pass it as `grammar` to change it."""
        return self._own_grammar or build_grammar(self._leaves.all)

    def parse(self, text: str) -> Tree:
        """Reads a tree of this task's leaves from text, in the notation or as XML."""
        return self._leaves.native.parse(text)

    def load(self, path: AnyPath) -> Tree:
        """Reads a tree of this task's leaves from a file, such as a run's `best.bt`."""
        return self._leaves.native.load(path)

    def policy(self, tree: AnyTree) -> Policy:
        """The tree, or its text, as a function from an observation to an action."""
        return Policy(self._leaves, str(tree))

    def score(self, tree: AnyTree, seeds: Iterable[int] = range(666, 686)) -> Score:
        """Plays the tree on `seeds`, by default those of the test set."""
        parsed, chosen = self.parse(str(tree)), _seeds(seeds)
        with self._evaluator() as (evaluator, _):
            return evaluator.score(parsed, chosen)

    def prune(
        self, tree: AnyTree, seeds: Iterable[int] = range(1, 21), *, trials: int | None = None
    ) -> Pruned:
        """Removes the parts that do not help on `seeds`, playing at most `trials` edits (2,000)."""
        parsed, chosen = self.parse(str(tree)), _seeds(seeds)
        with self._evaluator() as (evaluator, _):
            return evaluator.prune(parsed, chosen, trials)

    def evolve(
        self,
        out: AnyPath,
        *,
        start_from: AnyPath | Iterable[AnyPath] = (),
        progress: Callable[[Progress], object] | None = None,
        **settings: Any,
    ) -> GymResult:
        """Evolves a tree, and keeps the run in the directory `out`, which must be new or empty.

        `settings` are the keys of a settings file, such as `population`, `evaluations`, `schedule`
        and `seed`. `start_from` names tree files and runs for the first generation. After Ctrl-C
        or an exception, `resume` goes on from the last finished generation.
        """
        paths = [start_from] if isinstance(start_from, str | os.PathLike) else list(start_from)
        if settings.get("first_seed") is not None:
            _seeds([settings["first_seed"]])
        with self._evaluator() as (evaluator, task):
            result = evaluator.evolve(Path(out), task, self.grammar, settings, paths, progress)
        return self._with_policies(result)

    def resume(
        self,
        directory: AnyPath,
        *,
        evaluations: int | None = None,
        progress: Callable[[Progress], object] | None = None,
    ) -> GymResult:
        """Goes on with a run of this task. `evaluations` is a new budget for the whole run."""
        with self._evaluator() as (evaluator, task):
            result = evaluator.resume(Path(directory), task, evaluations, progress)
        return self._with_policies(result)

    def close(self) -> None:
        """Ends the worker processes now, and not after a minute without work. They start again."""
        self._pool.close()

    def __enter__(self) -> GymTask:  # noqa: PYI034 - `Self` needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _evaluator(self) -> Iterator[tuple[_native.CustomEvaluator, dict[str, str]]]:
        """An evaluator and the task's description. A broken `make_env` fails here, early."""
        env = self._game.make_env()
        try:
            if not (hasattr(env, "reset") and hasattr(env, "step")):
                raise TypeError(f"`make_env` returned {env!r}, which has no `reset` and `step`")
            task = describe(self._game, env, self._own_grammar)
            game = dataclasses.replace(self._game, registration=_registration(env))
        finally:
            close_env(env)
        with self._pool.playing(game) as play:
            yield _native.CustomEvaluator(self._leaves.native, game.episodes, play), task

    def _with_policies(self, result: Result) -> GymResult:
        best, pruned = self.policy(result.tree), self.policy(result.pruned_tree)
        return GymResult(**vars(result), policy=best, pruned_policy=pruned)


def _make(name: str) -> Any:
    import gymnasium

    return gymnasium.make(name)


def _registration(env: Any) -> Any:
    """The environment's entry in the registry, with a class of `__main__` in place of its name."""
    name = getattr(getattr(env, "spec", None), "id", None)
    if name is None:
        return None
    from gymnasium.envs.registration import load_env_creator, registry

    spec = registry.get(name)
    if spec and isinstance(spec.entry_point, str) and spec.entry_point.startswith("__main__:"):
        creator: Any = load_env_creator(spec.entry_point)
        return dataclasses.replace(spec, entry_point=creator)
    return spec


def _count(name: str, value: int) -> int:
    if not hasattr(value, "__index__") or value < 1:
        raise ValueError(f"`{name}` must be a whole number, 1 or more, not {value!r}")
    return operator.index(value)


def _seeds(seeds: Iterable[int]) -> list[int]:
    chosen = [operator.index(seed) for seed in seeds]
    if min(chosen, default=0) < 0:
        raise ValueError(f"an environment's seed cannot be negative, as {min(chosen)} is")
    return chosen
