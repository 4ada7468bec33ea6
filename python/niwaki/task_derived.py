"""Measures and actions that are derived from an environment's spaces."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces as gym_spaces

from niwaki import found_worlds, known_names, known_worlds, spaces
from niwaki.spaces import Flatten, Number, Unflatten
from niwaki.task_code import Element, Numbers
from niwaki.task_episodes import has_agents, is_vector
from niwaki.task_leaves import Threshold, Whole
from niwaki.worlds import World

MAX_ACTIONS = 1000
# A wider range is taken to say that a number has no bounds.
MAX_DECLARED_WIDTH = 1e6

Names = tuple[list[str], list[str]]


def _known(env: Any, find: Callable[[str, bool], Names] = known_names.find) -> Names:
    if find is known_names.find and (known := known_worlds.find(env)):
        return known.measures, known.actions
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


def derive_world(env: Any, actions: Mapping[str, Any]) -> tuple[World | None, str | None]:
    """The grid or the things in the observation, and the name of the action that does nothing."""
    names = {value: name for name, value in actions.items() if type(value) is int}
    if known := known_worlds.find(env):
        own = {name: names[at] for at, name in enumerate(known.actions) if at in names}
        moves = {own[name]: by for name, by in known.world.moves.items() if name in own}
        return replace(known.world, moves=moves), own.get(known.idle)
    is_small = _has_few_numbers(env.observation_space)
    # A board game has no player to find, so a small board stays a list of numbers.
    if is_small and (has_agents(env) or is_vector(env) or not names):
        return None, None
    return found_worlds.find(env, names, needs_player=is_small), None


def _has_few_numbers(space: Any) -> bool:
    try:
        spaces.numbers(space, "Obs", spaces.MAX_MEASURES)
    except (TypeError, ValueError):
        return False
    return True


def derive_conditions(
    env: Any,
    names: Sequence[str] | None,
    aliases: dict[str, str],
    sample: Callable[[Flatten], Any],
    has_world: bool,
) -> dict[str, Any]:
    """A measure for each number of the observation. `sample` gives their values in random play.

    Beside a world, a part that is too large for that, or that is text, is left out.
    """
    space = env.observation_space
    if has_world and not _has_few_numbers(space):
        space = gym_spaces.Dict(
            [it for it in spaces.parts_of(space) or () if _has_few_numbers(it[1])]
        )
        if not space:
            return {}
    found = spaces.numbers(space, "Obs", spaces.MAX_MEASURES)
    is_plain = _is_original(env, "observation_space")
    found, earlier = [
        _named(found, names, _known(env, find)[0] if is_plain else [], "conditions")
        for find in (known_names.find, known_names.find_earlier)
    ]
    _note_aliases([it.name for it in found], [it.name for it in earlier], aliases)
    flatten, conditions = Flatten(space), {}
    for place, (number, seen) in enumerate(zip(found, sample(flatten).T, strict=True)):
        conditions[number.name] = _condition(Element(flatten, place), number, seen)
    return conditions


def _condition(read: Element, number: Number, seen: Any) -> Any:
    """The kind of condition that suits a number, given the values that were `seen`."""
    seen = seen[np.isfinite(seen)]
    low, high, has_two_values = number.low, number.high, set(seen) == {0, 1}
    is_declared = 0 < high - low < MAX_DECLARED_WIDTH
    is_wider = is_declared and (low, high) != (0, 1)
    if (low, high, number.is_whole) == (0, 1, True) or (has_two_values and not is_wider):
        return read
    read = replace(read, is_also_flag=has_two_values)
    if not is_declared:
        low, high = np.percentile(seen, [1, 99]) if seen.size else (0, 0)
        low, high = (low, high) if high > low else (low - 1, high + 1)
    if number.is_whole and max(-low, high) < 2**31 - 1:
        return Whole(read, math.floor(low), math.ceil(high))
    digits = 1 + is_declared - math.floor(math.log10(high - low))
    return Threshold(read, round(float(low), digits), round(float(high), digits))


def derive_actions(
    env: Any, names: Sequence[str] | None, aliases: dict[str, str]
) -> dict[str, Any]:
    """An action for each value of a Discrete space, or else one that takes the space's numbers."""
    known = _known(env)[1] if _is_original(env, "action_space") else []
    actions = _actions(env.action_space, names, known)
    earlier = _actions(env.action_space, names, _known(env, known_names.find_earlier)[1])
    _note_aliases(list(actions), list(earlier), aliases)
    for name, old in zip(actions, earlier.values(), strict=True):
        if isinstance(old, Numbers):
            actions[name] = replace(actions[name], recorded_names=[it[0] for it in old.parameters])
    return actions


def _actions(space: Any, names: Sequence[str] | None, known: list[str]) -> dict[str, Any]:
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
