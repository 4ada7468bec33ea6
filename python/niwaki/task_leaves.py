"""The conditions and actions that a user names."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from niwaki import _native

MAX_THRESHOLDS = 10_000


@dataclass(frozen=True)
class Threshold:
    """A condition that compares ``measure(observation)`` with a number that evolves.

    Under the name ``Angle`` it gives two leaves, as in ``AngleAbove(0.02)`` and
    ``AngleBelow(-0.1)``. A name that ends in ``Above`` or ``Below`` gives that leaf alone.
    Evolution chooses among ``steps`` evenly spaced numbers from ``low`` to ``high``.
    """

    measure: Callable[[Any], Any]
    low: float
    high: float
    steps: int = 21

    def __post_init__(self) -> None:
        if not callable(self.measure):
            raise TypeError(f"a Threshold measures with a function, not with {self.measure!r}")
        if not (math.isfinite(self.high - self.low) and self.low < self.high):
            raise ValueError(f"a Threshold needs finite low < high, not {self.low}, {self.high}")
        if not (isinstance(self.steps, int) and 2 <= self.steps <= MAX_THRESHOLDS):
            raise ValueError(f"a Threshold has 2 to {MAX_THRESHOLDS} steps, not {self.steps!r}")

    def values(self) -> list[float]:
        """The numbers to choose among, rounded to about a hundredth of a step."""
        step = (self.high - self.low) / (self.steps - 1)
        digits = 2 - math.floor(math.log10(step))
        # Adding zero turns -0.0 into 0.0.
        return [round(float(self.low + n * step), digits) + 0.0 for n in range(self.steps)]


@dataclass(frozen=True)
class Leaf:
    """A name that trees can use, and the function or constant behind it."""

    name: str
    kind: Literal["condition", "above", "below", "action"]
    source: Any
    _: KW_ONLY
    thresholds: Sequence[float] = ()


class Leaves:
    """A task's leaves, conditions first, and the action of a tick in which a tree does not act."""

    def __init__(self, leaves: Sequence[Leaf], idle: Any) -> None:
        self.all = list(leaves)
        self.idle = idle
        self.native = _native.CustomLeaves([(one.name, one.kind, one.source) for one in leaves])

    @classmethod
    def named(cls, conditions: Mapping[str, Any], actions: Mapping[str, Any], idle: Any) -> Leaves:
        """Checks what the user gave. ``idle`` is an action's name, or like an action's value."""
        for what, given in ("conditions", conditions), ("actions", actions):
            if not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
                raise TypeError(f"`{what}` must be a dict whose keys are names")
            if not given:
                raise ValueError(f"`{what}` is empty, but a tree needs at least one")
        if idle is None:
            idle = next(iter(actions.values()))
        elif isinstance(idle, str):
            if idle not in actions:
                raise ValueError(f"`idle` is {idle!r}, but the actions are {', '.join(actions)}")
            idle = actions[idle]
        leaves = [leaf for name, test in conditions.items() for leaf in _conditions(name, test)]
        return cls(leaves + [Leaf(name, "action", value) for name, value in actions.items()], idle)

    def action(self, chosen: int | None, observation: Any) -> Any:
        """What `env.step` is given when the leaf of that number acts, or none does."""
        action = self.idle if chosen is None else self.all[chosen].source
        if callable(action):
            return action(observation)
        # An environment may clip or scale an array in place.
        return action if type(action) is int else copy.deepcopy(action)

    def __reduce__(self) -> tuple[Any, ...]:
        return Leaves, (self.all, self.idle)


def _conditions(name: str, test: Any) -> list[Leaf]:
    if not isinstance(test, Threshold):
        if not callable(test):
            raise TypeError(f"condition `{name}` must be a function or a Threshold, not {test!r}")
        return [Leaf(name, "condition", test)]
    sides: tuple[Literal["above", "below"], ...] = ("above", "below")
    names = {side: name for side in sides if name.lower().endswith(side)} or {
        side: f"{name}_{side}" if name.islower() else name + side.title() for side in sides
    }
    values = test.values()
    return [Leaf(full, side, test.measure, thresholds=values) for side, full in names.items()]
