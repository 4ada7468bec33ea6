"""A tree that chooses actions in the user's own loop."""

from __future__ import annotations

import pickle
from typing import Any

from niwaki.task_leaves import Leaves


class Policy:
    """A tree as a function from an observation to an action. `GymTask.policy` makes one.

    It keeps its place in the tree from one call to the next, so call `reset` when an episode
    begins. A copy keeps that place; a pickled policy starts again at the root.
    """

    def __init__(self, leaves: Leaves, text: str) -> None:
        self._leaves = leaves
        tree, self._runner = leaves.native.runner(text)
        self.tree = tree
        """The tree, with every action that it takes, to print, draw or export."""

    def __call__(self, observation: Any, info: Any = None) -> Any:
        """Runs the tree for one tick, and returns the action that it chose.

        `info` is what `reset` or `step` returned, for the functions that read it.
        """
        return self._runner.tick(observation, {} if info is None else info)

    def reset(self, seed: int = 0) -> None:
        """Goes back to the root, for a new episode. A tree with chance needs the episode's seed."""
        self._runner.reset(seed)

    def __str__(self) -> str:
        return str(self.tree)

    def __repr__(self) -> str:
        return f"<Policy of {self.tree!r}>"

    def _repr_svg_(self) -> str:
        return self.tree._repr_svg_()

    def __copy__(self) -> Policy:
        twin = Policy(self._leaves, str(self))
        twin._runner = self._runner.copy()
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Policy:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves are usually lambdas, which `pickle` alone refuses.
        import cloudpickle

        return _unpickle, (cloudpickle.dumps(self._leaves), str(self))


def _unpickle(leaves: bytes, text: str) -> Policy:
    return Policy(pickle.loads(leaves), text)
