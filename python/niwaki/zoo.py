"""Any PettingZoo environment as the task."""

from __future__ import annotations

import shlex
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from niwaki import platformer
from niwaki._native import Tree
from niwaki.platformer import StrPath
from niwaki.pool import pickle_for_workers
from niwaki.results import Explanation, Improvement, Pruned, Record, Result, Score


class PettingZooTask:
    """A parallel or turn-based environment whose agents are one team, or two sides.

    Every agent runs the same tree, on leaves that come from the spaces. The methods are the package's
    functions for this game; with two sides, those that play take `opponent`.

    Args:
        make_env: A function that makes the environment, or an id, as "tictactoe_v3".
    """

    def __init__(self, make_env: Callable[[], Any] | str) -> None:
        from niwaki.zoo_game import Layout, make_by_id, turn_based

        if isinstance(make_env, str):
            make_env = partial(make_by_id, make_env.removeprefix("pettingzoo:"))
        self._make_env = make_env
        env = turn_based(make_env())
        self._layout = Layout(env)
        env.close()
        with tempfile.NamedTemporaryFile(prefix="niwaki-", delete=False) as file:
            file.write(pickle_for_workers(make_env))
        weakref.finalize(self, Path(file.name).unlink, missing_ok=True)
        self._command = shlex.join([sys.executable, "-m", "niwaki.zoo_game", file.name, *sys.path])
        self._game = f"run:{self._command}"

    def parse(self, text: str) -> Tree:
        """Reads a tree of this task's leaves from text."""
        return Tree.parse(text, game=self._game)

    def load(self, path: StrPath) -> Tree:
        """Reads a tree of this task's leaves from a file."""
        return Tree.load(path, game=self._game)

    def policy(self, tree: Tree | str, seed: int = 0) -> Callable[..., Any]:
        """One agent's player for one episode: a function from its observation and `info` to an action."""
        code: dict[str, Any] = {}
        exec(self._tree(tree).export("python"), code)  # noqa: S102
        player, layout = code["Policy"](), self._layout
        player.reset(seed)
        reads_measures = "Measures" in code

        def choose(observation: Any, info: Any = None) -> Any:
            measures = [layout.read(observation)] * reads_measures
            message = player.tick(*measures)
            while (action := layout.value(message, observation, info)) is None:
                message = player.tick(*measures, "failure")
            return action

        return choose

    def score(self, tree: Tree | str, seeds: Iterable[int] | None = None, **keys: Any) -> Score:
        """See `niwaki.score`."""
        return platformer.score(self._tree(tree), seeds, game=self._game, **keys)

    def explain(
        self, tree: Tree | str, seeds: Iterable[int] | None = None, **keys: Any
    ) -> Explanation:
        """See `niwaki.explain`."""
        return platformer.explain(self._tree(tree), seeds, game=self._game, **keys)

    def prune(self, tree: Tree | str, seeds: Iterable[int] | None = None, **keys: Any) -> Pruned:
        """See `niwaki.prune`."""
        return platformer.prune(self._tree(tree), seeds, game=self._game, **keys)

    def watch(
        self, tree: Tree | str, out: StrPath = "replay.html", seed: int = 1, **keys: Any
    ) -> Path:
        """See `niwaki.watch`."""
        return platformer.watch(self._tree(tree), out, seed, game=self._game, **keys)

    def improve(self, tree: Tree | str, **keys: Any) -> Improvement:
        """See `niwaki.improve`."""
        return platformer.improve(self._tree(tree), game=self._game, **keys)

    def evolve(self, out: StrPath, **keys: Any) -> Result:
        """See `niwaki.evolve`."""
        return platformer.evolve(out, game=self._game, **keys)

    def imitate(self, teacher: Any, out: StrPath | None = None, **keys: Any) -> Result:
        """See `niwaki.imitate`."""
        return platformer.imitate(teacher, out, game=self._game, **keys)

    def record(
        self, tree: Tree | str, out: StrPath, seeds: Iterable[int] | None = None, **keys: Any
    ) -> Path:
        """See `niwaki.record`."""
        return platformer.record(self._tree(tree), out, seeds, game=self._game, **keys)

    def tournament(
        self, trees: Any, seeds: Iterable[int] | None = None, **keys: Any
    ) -> list[Record]:
        """See `niwaki.tournament`."""
        return platformer.tournament(trees, seeds, game=self._game, **keys)

    def resume(self, directory: StrPath, **keys: Any) -> Result:
        """See `niwaki.resume`."""
        return platformer.resume(directory, game=self._game, **keys)

    def _tree(self, tree: Tree | str) -> Tree:
        return self.parse(tree) if isinstance(tree, str) else tree

    def __reduce__(self) -> tuple[Any, ...]:
        return PettingZooTask, (self._make_env,)
