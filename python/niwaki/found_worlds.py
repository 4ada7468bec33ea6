"""Finds a grid or a list of things in an unknown environment, and by play its player and moves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from niwaki.masks import with_masks
from niwaki.random_play import RandomPlayer
from niwaki.spaces import camel, parts_of
from niwaki.worlds import Grid, Place, Table, World

SIDES = range(3, 65)
MAX_KINDS = 32
EPISODES = 20
STEPS = 100
# How much more often a step must follow one action than the others, to be that action's move.
MIN_LEAD = 0.25
MIN_MOVES_SEEN = 5

Step = tuple[Any, Any, Any]
"""An array, the action that was taken, and the array after it."""


def find(env: Any, names: Mapping[int, str], needs_player: bool) -> World | None:
    """`names` are those of the discrete actions. An array without a player may be taken for no grid."""
    space = env.observation_space
    parts = parts_of(space) or [(None, space)]
    shapes = {key: part.shape for key, part in parts if _is_array(part)}
    for key, part in parts:
        if isinstance(part, spaces.Sequence):
            return _table(key, part)
        if key not in shapes:
            continue
        # Arrays of rows and columns that have one shape are taken for layers of one grid.
        keys = [it for it, shape in shapes.items() if shape == part.shape and len(shape) == 2]
        layers = [camel(it) if str(it)[:1].isalpha() else f"Layer{camel(it)}" for it in keys]
        grid = _grid(env, _stacker(keys), names, layers) if keys[1:] and key == keys[0] else None
        grid = grid or _grid(env, _selector(key, part.shape), names)
        if grid and (isinstance(grid.player, str) or not needs_player):
            return grid
    return None


def _is_array(space: Any) -> bool:
    has_cells = isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete)
    return has_cells and len(space.shape) in (2, 3)


def _stacker(keys: Sequence[Any]) -> Callable[[Any], Any]:
    """A function that gives those arrays of an observation as the channels of one."""
    return lambda observation: np.dstack([observation[it] for it in keys])


def _selector(key: Any, shape: tuple[int, ...]) -> Callable[[Any], Any]:
    """A function that gives the array of an observation, with its channels last."""
    has_channels_first = len(shape) == 3 and shape[0] != shape[1] == shape[2]
    axes = (1, 2, 0) if has_channels_first else None

    def select(observation: Any) -> Any:
        cells = np.asarray(observation if key is None else observation[key])
        return cells.transpose(axes) if axes else cells

    return select


def _table(key: Any, space: Any) -> Table | None:
    """A row begins with x and y, or is a dict that has those."""
    kind, row, is_stacked = (
        camel(key) if isinstance(key, str) else "Thing",
        space.feature_space,
        space.stack,
    )

    def select(observation: Any) -> Any:
        return observation if key is None else observation[key]

    if isinstance(row, spaces.Box) and len(row.shape) == 1 and row.shape[0] >= 2:
        return Table(
            kind, ["x", "y", *(f"Field{it}" for it in range(2, row.shape[0]))], read=select
        )
    if not (isinstance(row, spaces.Dict) and {"x", "y"} <= set(row)):
        return None
    keys = [it for it in row if row[it].shape in ((), (1,))]

    def read(observation: Any) -> Any:
        things = select(observation)
        columns = [things[it] if is_stacked else [one[it] for one in things] for it in keys]
        return np.transpose([np.ravel(it) for it in columns])

    fields = {it: it if it in ("x", "y") else None if it == "id" else camel(it) for it in keys}
    return Table(kind, list(fields.values()), read=read)


def _grid(
    env: Any, select: Callable[[Any], Any], names: Mapping[int, str], layers: Sequence[str] = ()
) -> Grid | None:
    """An array with many values, or with fractions, is an image or a table of numbers.

    `layers` are the names of its channels, if they have any.
    """
    first = select(env.reset(seed=0)[0])
    if not (all(it in SIDES for it in first.shape[:2]) and _has_classes(first)):
        return None
    steps = _play(env, select)
    seen = np.array([first, *(after for *_, after in steps)])
    if not all(map(_has_classes, seen)) or seen.min() == seen.max():
        return None
    seen = seen if seen.ndim == 4 else seen[..., None]
    has_flags = seen.max() == 1 and first.ndim == 3
    if has_flags:
        pairs = [(layer, 1) for layer in range(seen.shape[3])]
        kinds = [*layers] or [f"Channel{layer}" for layer, _ in pairs]
    else:
        places = range(seen.shape[3])
        pairs = [(at, int(it)) for at in places for it in np.unique(seen[..., at]) if it]
        stems = layers or [f"Layer{at}" * (first.ndim == 3) for at in places]
        is_flag = [bool(layers) and seen[..., at].max() == 1 for at in places]
        kinds = [stems[at] + f"Class{it}" * (not is_flag[at]) for at, it in pairs]
        # Random play may not have met every class.
        kinds = [*(it.replace("-", "Minus") for it in kinds), "Other"]
    if len(kinds) > MAX_KINDS:
        return None
    channels, values = np.transpose(pairs)

    def flags(cells: Any) -> Any:
        cells = np.atleast_3d(cells)
        known = cells[..., channels] == values
        if has_flags:
            return known
        return np.dstack([known, np.count_nonzero(cells, axis=2) > known.sum(axis=2)])

    grid = Grid(kinds, read=lambda observation: flags(select(observation)))
    steps = [(flags(before), action, flags(after)) for before, action, after in steps]
    found = [(_moves(steps, channel, names), channel) for channel in range(len(kinds))]
    moves, player = max(found, key=lambda it: len(it[0]))
    if not moves:
        return grid
    solid = [kinds[it] for it in _blocking(steps, player, moves) if it != player]
    named = {names[action]: by for action, by in moves.items()}
    return replace(grid, player=kinds[player], moves=named, solid=solid)


def _has_classes(cells: Any) -> bool:
    """Channels of large numbers are the colours of an image."""
    is_small = cells.ndim == 2 or (cells.min() >= 0 and cells.max() < MAX_KINDS)
    return bool(is_small and (cells == cells // 1).all() and len(np.unique(cells)) < MAX_KINDS)


def _play(env: Any, select: Callable[[Any], Any]) -> list[Step]:
    env, player, steps = with_masks(env), RandomPlayer(env.action_space), []
    for seed in range(EPISODES):
        observation, info = env.reset(seed=seed)
        for _ in range(STEPS):
            before, action = select(observation).copy(), player(observation, info)
            observation, _, terminated, truncated, info = env.step(action)
            steps.append((before, action, select(observation).copy()))
            if terminated or truncated:
                break
    return steps


def _only_cell(flags: Any, channel: int) -> Any:
    """Its x and y, if the channel has just one."""
    cells = np.argwhere(flags[..., channel])
    return cells[0, ::-1] if len(cells) == 1 else None


def _moves(steps: list[Step], channel: int, names: Mapping[int, str]) -> dict[int, Place]:
    """The step of each action that moves the one cell of a channel."""
    counts: Counter[tuple[int, Place]] = Counter()
    for before, action, after in steps if names else ():
        start, end = _only_cell(before, channel), _only_cell(after, channel)
        if start is not None and end is not None:
            counts[int(action), (int(end[0] - start[0]), int(end[1] - start[1]))] += 1
    if 2 * counts.total() < len(steps):
        return {}
    totals = Counter(action for action, _ in counts.elements())
    moves = {}
    for (action, by), count in reversed(counts.most_common()):
        by_others = sum(counts[other, by] for other in totals) - count
        lead = count / totals[action] - by_others / max(1, counts.total() - totals[action])
        if by != (0, 0) and lead >= MIN_LEAD and count >= MIN_MOVES_SEEN and action in names:
            moves[action] = by
    return moves


def _blocking(steps: list[Step], player: int, moves: Mapping[int, Place]) -> list[int]:
    """The channels that the player has often tried to enter, and never has."""
    tried, entered = np.zeros((2, steps[0][0].shape[2]))
    for before, action, after in steps:
        start, end = _only_cell(before, player), _only_cell(after, player)
        if start is not None and end is not None and int(action) in moves:
            x, y = start + moves[int(action)]
            if 0 <= y < before.shape[0] and 0 <= x < before.shape[1]:
                tried += before[y, x]
                entered += before[y, x] & (start != end).any()
    return [int(it) for it in np.flatnonzero((tried >= MIN_MOVES_SEEN) & (entered == 0))]
