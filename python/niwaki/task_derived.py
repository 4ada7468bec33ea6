"""Measures and actions that are derived from an environment's spaces."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces as gym_spaces

from niwaki import compat, known_names, spaces
from niwaki.masks import IsAllowed, find_mask
from niwaki.spaces import Flatten, Number, Unflatten
from niwaki.task_code import Element, Numbers
from niwaki.task_leaves import Action, Threshold, Whole

MAX_ACTIONS = 1000
SAMPLED_EPISODES = 20
STEPS_A_SAMPLE = 250

Names = tuple[list[str], list[str]]


def _known(env: Any, find: Callable[[str, bool], Names] = known_names.find) -> Names:
    name = getattr(getattr(env, "spec", None), "id", "")
    return find(name, isinstance(env.action_space, gym_spaces.Discrete))


def _is_original(env: Any, space: str) -> bool:
    """A wrapper that changes a space changes what its numbers mean."""
    return bool(getattr(env, space) == getattr(getattr(env, "unwrapped", env), space))


def _note_aliases(names: Sequence[str], earlier: Sequence[str], aliases: dict[str, str]) -> None:
    aliases.update((new, old) for new, old in zip(names, earlier, strict=True) if new != old)


def _named(
    found: list[Number], given: Sequence[str] | None, known: list[str], what: str
) -> list[Number]:
    if given is not None and (isinstance(given, str) or len(given) != len(found)):
        raise ValueError(f"`{what}` has to list {len(found)} names, and is {given!r}")
    names = given or (known if len(known) == len(found) else [it.name for it in found])
    if len({name.lower().replace("_", "") for name in names}) < len(names):
        if given:
            raise ValueError(f"`{what}` has a name twice: {given!r}")
        names = [f"{name}N{place}" for place, name in enumerate(names)]
    return [replace(number, name=name) for number, name in zip(found, names, strict=True)]


def derive_conditions(
    env: Any, names: Sequence[str] | None, aliases: dict[str, str]
) -> dict[str, Any]:
    """A measure for each number of the observation, whose range comes from random play."""
    found = spaces.numbers(env.observation_space, "Obs", spaces.MAX_MEASURES)
    is_plain = _is_original(env, "observation_space")
    found, earlier = [
        _named(found, names, _known(env, find)[0] if is_plain else [], "conditions")
        for find in (known_names.find, compat.earlier_names)
    ]
    _note_aliases([it.name for it in found], [it.name for it in earlier], aliases)
    flatten, conditions = Flatten(env.observation_space), {}
    for place, (number, seen) in enumerate(zip(found, _sample(env, flatten).T, strict=True)):
        conditions[number.name] = condition_of(Element(flatten, place), number, seen)
    return conditions


def condition_of(read: Element, number: Number, seen: Any) -> Any:
    """The kind of condition that suits a number, given the values that were `seen`."""
    seen = seen[np.isfinite(seen)]
    if (number.low, number.high, number.is_whole) == (0, 1, True) or set(seen) == {0, 1}:
        return read
    if number.is_whole and 0 < number.high - number.low <= 500:
        return Whole(read, int(number.low), int(number.high))
    low, high = np.percentile(seen, [1, 99]) if seen.size else (0, 0)
    if not high > low:
        is_bounded = 0 < number.high - number.low < 1e6
        low, high = (number.low, number.high) if is_bounded else (low - 1, high + 1)
    if number.is_whole and max(-low, high) < 2**31 - 1:
        return Whole(read, math.floor(low), math.ceil(high))
    digits = 1 - math.floor(math.log10(high - low))
    return Threshold(read, round(float(low), digits), round(float(high), digits))


def _sample(env: Any, flatten: Flatten) -> Any:
    """Observations of random play. Actions are held for a while, which gets further than jitter."""
    space, chance, rows = copy.deepcopy(env.action_space), np.random.default_rng(0), []
    space.seed(0)
    for seed in range(SAMPLED_EPISODES):
        seen, _ = env.reset(seed=seed)
        action, change = space.sample(), (1.0, 0.3, 0.1, 0.04)[seed % 4]
        rows.append(flatten(seen))
        for _ in range(STEPS_A_SAMPLE):
            action = space.sample() if chance.random() < change else action
            seen, _, terminated, truncated, _ = env.step(copy.deepcopy(action))
            rows.append(flatten(seen))
            if terminated or truncated:
                break
    return np.array(rows, dtype=float)


def derive_actions(
    env: Any, names: Sequence[str] | None, aliases: dict[str, str]
) -> dict[str, Any]:
    """An action for each value of a Discrete space, or else one that takes the space's numbers."""
    known = _known(env)[1] if _is_original(env, "action_space") else []
    actions = actions_of(env.action_space, names, known)
    earlier = actions_of(env.action_space, names, _known(env, compat.earlier_names)[1])
    _note_aliases(list(actions), list(earlier), aliases)
    for name, old in zip(actions, earlier.values(), strict=True):
        if isinstance(old, Numbers):
            actions[name] = replace(actions[name], recorded_names=[it[0] for it in old.parameters])
    if (
        isinstance(env.action_space, gym_spaces.Discrete)
        and find_mask(*env.reset(seed=0)) is not None
    ):
        masked = enumerate(actions.items())
        return {name: Action(value, requires=IsAllowed(index)) for index, (name, value) in masked}
    return actions


def actions_of(space: Any, names: Sequence[str] | None, known: list[str]) -> dict[str, Any]:
    """The actions of a space, with the given or else the `known` names."""
    if isinstance(space, gym_spaces.Discrete):
        if space.n > MAX_ACTIONS:
            raise ValueError(
                f"{space} has over {MAX_ACTIONS} actions; give those that trees may use"
            )
        values = range(int(space.start), int(space.start + space.n))
        found = [Number(f"Action{it}".replace("-", "Minus"), it, it, True) for it in values]
        return {it.name: int(it.low) for it in _named(found, names, known, "actions")}
    found = _named(
        spaces.numbers(space, "Value", spaces.MAX_PARAMETERS), names, known[1:], "actions"
    )
    name = known[0] if len(known) == len(found) + 1 else "Act"
    if names and len(names) == 1:
        name = names[0]
    return {name: Numbers(Unflatten(space), [_bounded(number) for number in found])}


def _bounded(number: Number) -> tuple[str, float, float, bool]:
    """A tree's numbers need a range, so one without ends gets a width of 20."""
    low, high = (end if abs(end) < 1e30 else None for end in (number.low, number.high))
    if low is None:
        low = -10.0 if high is None else high - 20
    return number.name, low, low + 20 if high is None else high, number.is_whole
