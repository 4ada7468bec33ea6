"""The conditions and actions that a user names."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from niwaki import _native
from niwaki.masks import FirstAllowed, IsAllowed
from niwaki.scalars import plain, whole
from niwaki.task_binding import binding
from niwaki.task_code import ActionCode, Element, MeasureCode, Numbers, function, summary
from niwaki.worlds import World

if TYPE_CHECKING:
    from niwaki.masked_spaces import Masks

MAX_THRESHOLDS = 10_000


@dataclass(frozen=True)
class Threshold:
    """A condition that compares ``measure(observation)`` with a number that evolves.

    Under the name ``Angle`` it gives two leaves, as in ``AngleAbove(0.02)`` and
    ``AngleBelow(-0.1)``. A name that ends in ``Above`` or ``Below`` gives that leaf alone.
    Evolution chooses among ``steps`` evenly spaced numbers from ``low`` to ``high``.
    """

    measure: Callable[..., Any]
    low: float
    high: float
    steps: int = 21

    def __post_init__(self) -> None:
        for name in ("low", "high", "steps"):
            object.__setattr__(self, name, plain(getattr(self, name)))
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
class Whole:
    """A measure that is a whole number, usually from ``low`` to ``high``.

    Under the name ``Ammo``, trees can ask ``(Ammo >= 1)``, ``(Ammo == 3)`` and ``(Ammo in {1, 2})``.
    """

    measure: Callable[..., Any]
    low: int
    high: int

    def __post_init__(self) -> None:
        if not callable(self.measure):
            raise TypeError(f"a Whole measures with a function, not with {self.measure!r}")
        if not -(2**31) <= whole(self.low) < whole(self.high) < 2**31:
            raise ValueError(f"a Whole needs low < high, in 32 bits, not {self.low}, {self.high}")


@dataclass(frozen=True)
class Category:
    """A measure whose function returns one of ``names``.

    Under the name ``Stance``, trees can ask ``(Stance == Crouching)`` and ``(Stance in {Up, Down})``.
    """

    measure: Callable[..., Any]
    names: Sequence[str]

    def __post_init__(self) -> None:
        if not callable(self.measure):
            raise TypeError(f"a Category measures with a function, not with {self.measure!r}")
        if isinstance(self.names, str) or not self.names:
            raise ValueError(f"a Category needs a list of names, not {self.names!r}")


@dataclass(frozen=True)
class Action:
    """An action that can last several steps, or fail.

    Before each step it succeeds if ``until`` holds, and else fails unless ``requires`` holds; both
    take no time. Otherwise it gives ``do``, a value or a function, to ``env.step``. It also
    succeeds after ``steps`` steps: by default one, or with ``until`` any number. If the tree
    interrupts it, ``halt`` is called once with the observation, before the next action's ``do``.
    """

    do: Any
    steps: int | None = None
    _: KW_ONLY
    until: Callable[..., Any] | None = None
    requires: Callable[..., Any] | None = None
    halt: Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", plain(self.steps))
        if self.steps is not None and not (hasattr(self.steps, "__index__") and self.steps >= 1):
            raise ValueError(f"an Action lasts a whole number of steps, not {self.steps!r}")
        for name, test in ("until", self.until), ("requires", self.requires), ("halt", self.halt):
            if not (test is None or callable(test)):
                raise TypeError(f"an Action's `{name}` must be a function, not {test!r}")


@dataclass(frozen=True)
class Leaf:
    """A name that trees can use, and the function or constant behind it."""

    name: str
    kind: Literal["condition", "number", "action"]
    source: Any
    _: KW_ONLY
    thresholds: Sequence[float] = ()
    is_whole: bool = False
    categories: Sequence[str] = ()
    alias: str | None = None
    """The name that an earlier release gave it, under which runs record it."""


class Leaves:
    """A task's leaves, conditions first, and the action of a tick in which a tree does not act."""

    def __init__(
        self,
        leaves: Sequence[Leaf],
        idle: Any,
        masks: Masks | None = None,
        world: World | None = None,
    ) -> None:
        if masks is None:
            leaves, masks = _with_masks_apart(leaves)
        self.all = list(leaves)
        self.idle = idle
        self.masks = masks
        self.world = world
        world_code = world.code() if world else None
        measures = [_measure(leaf) for leaf in leaves if leaf.kind != "action"]
        sources = {leaf.name: leaf.source for leaf in leaves if leaf.kind == "action"}
        actions = [
            _action(leaf.name, leaf.source)._replace(
                alias=leaf.alias,
                is_maskable=masks is not None and not isinstance(leaf.source, Numbers),
            )
            for leaf in leaves
            if leaf.kind == "action"
        ]
        # The idle action cannot fail, so it is never one that a mask may forbid.
        same = (
            at
            for at, source in enumerate(sources.values())
            if _is_same(source, idle) and not actions[at].is_maskable
        )
        if (place := next(same, len(actions))) == len(actions):
            # A tree must be able to say that it does this.
            taken = {leaf.name.lower().replace("_", "") for leaf in leaves}
            names = ("Idle", *(f"Idle{number}" for number in range(2, len(taken) + 2)))
            name = next(name for name in names if name.lower() not in taken)
            actions.append(_action(name, idle)._replace(is_in_grammar=False))
        self.idle_index = place
        elements = (leaf.source for leaf in leaves if isinstance(leaf.source, Element))
        self.flatten = next((element.flatten for element in elements), None)
        self.sources = [*sources.values(), idle][: len(actions)]
        """What each action gives, the idle one included."""
        self.rests = isinstance(self.sources[0], Numbers) and _is_rest(self.sources[0], idle)
        """Whether the idle action is the first one, with its numbers at rest."""
        gym = binding(
            {leaf.name: leaf.source for leaf in leaves if leaf.kind != "action"},
            {
                it.name: _plain_value(source)
                for it, source in zip(actions, self.sources, strict=True)
            },
            masks and masks.space,
            world,
        )
        self.native = _native.TaskLeaves(
            measures, actions, place, self.flatten, masks, gym, world_code
        )

    @classmethod
    def named(
        cls,
        conditions: Mapping[str, Any],
        actions: Mapping[str, Any],
        aliases: Mapping[str, str],
        idle: Any,
        masks: Masks | None,
        world: World | None,
    ) -> Leaves:
        """Checks what the user gave. ``idle`` is an action's name, or like an action's value."""
        for what, given in ("conditions", conditions), ("actions", actions):
            if not (isinstance(given, Mapping) and all(isinstance(key, str) for key in given)):
                raise TypeError(f"`{what}` must be a dict whose keys are names")
            if not given and (what == "actions" or world is None):
                raise ValueError(f"`{what}` is empty, but a tree needs at least one")
        if isinstance(idle, str):
            idle = next((name for name, alias in aliases.items() if alias == idle), idle)
        if idle is None:
            idle = next(iter(actions.values()))
        elif isinstance(idle, str):
            if idle not in actions:
                raise ValueError(f"`idle` is {idle!r}, but the actions are {', '.join(actions)}")
            idle = actions[idle]
        if isinstance(idle, Numbers):
            idle = idle.make(idle.rest())
        leaves = [_condition(name, test) for name, test in conditions.items()]
        leaves += [Leaf(name, "action", value) for name, value in actions.items()]
        leaves = [replace(leaf, alias=aliases.get(leaf.name)) for leaf in leaves]
        return cls(leaves, idle.do if isinstance(idle, Action) else idle, masks, world)

    def __reduce__(self) -> tuple[Any, ...]:
        return Leaves, (self.all, self.idle, self.masks, self.world)


def _with_masks_apart(leaves: Sequence[Leaf]) -> tuple[Sequence[Leaf], Masks | None]:
    """In the pickles of earlier releases, each masked action has a test of its own."""

    def is_masked(leaf: Leaf) -> bool:
        return isinstance(leaf.source, Action) and isinstance(leaf.source.requires, IsAllowed)

    values = [leaf.source.do for leaf in leaves if is_masked(leaf)]
    if not values:
        return leaves, None
    from gymnasium.spaces import Discrete

    from niwaki.masked_spaces import Masks

    plain = [replace(it, source=it.source.do) if is_masked(it) else it for it in leaves]
    return plain, Masks(Discrete(len(values), start=values[0]))


def _plain_value(source: Any) -> Any:
    """What an action gives for one step. One with tests or of several steps stays as it is."""
    if isinstance(source, FirstAllowed):
        return source.start
    if isinstance(source, Action) and not (source.until or source.requires):
        return source.do if source.steps in (None, 1) else source
    return source


def _condition(name: str, test: Any) -> Leaf:
    if isinstance(test, Threshold):
        return Leaf(name, "number", test.measure, thresholds=test.values())
    if isinstance(test, Whole):
        return Leaf(name, "number", test.measure, thresholds=[test.low, test.high], is_whole=True)
    if isinstance(test, Category):
        return Leaf(name, "number", test.measure, categories=list(test.names))
    if not callable(test):
        raise TypeError(f"condition `{name}` must be a function or a Threshold, not {test!r}")
    return Leaf(name, "condition", test)


def _measure(leaf: Leaf) -> MeasureCode:
    kind = leaf.is_whole, leaf.categories, leaf.alias
    if isinstance(leaf.source, Element):
        meaning = f"number {leaf.source.place} of the observation"
        meaning += "" if leaf.thresholds else " is not 0"
        place, is_also_flag = leaf.source.place, leaf.source.is_also_flag
        return MeasureCode(leaf.name, meaning, leaf.thresholds, place, *kind, is_also_flag)
    meaning = summary(leaf.source) or ("it" if leaf.thresholds else "a condition")
    return MeasureCode(leaf.name, meaning, leaf.thresholds, function(leaf.source), *kind)


def _action(name: str, source: Any) -> ActionCode:
    if isinstance(source, Numbers):
        meaning, value = "one step with these numbers", (source.make, False)
        return ActionCode(name, meaning, value, 1, None, None, parameters=source.parameters)
    action = source if isinstance(source, Action) else Action(source)
    steps = action.steps or (None if action.until else 1)
    length = {1: "one step", None: "any number of steps"}.get(steps, f"{steps} steps")
    tests = action.until, action.requires, action.halt
    until, requires, halt = (None if test is None else function(test) for test in tests)
    meaning = summary(action.do) or f"an action of {length}"
    code = ActionCode(name, meaning, function(action.do), steps, until, requires, halt=halt)
    return code._replace(constant=action.do if type(action.do) is int else None)


def _is_same(source: Any, idle: Any) -> bool:
    return source is idle or (type(source) is type(idle) is int and source == idle)


def _is_rest(action: Numbers, idle: Any) -> bool:
    return repr(action.make(action.rest())) == repr(idle)
