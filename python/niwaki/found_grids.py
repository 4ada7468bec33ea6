"""Finds a grid in an unknown environment, and names its kinds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces

from niwaki import found_players
from niwaki.spaces import camel, parts_of
from niwaki.worlds import Grid

SIDES = range(3, 65)
MAX_KINDS = 32

Kinds = tuple[list[str], Callable[[Any], Any]]
"""Their names, and a function that turns an array into a channel of flags for each."""


def find(env: Any, names: Mapping[int, str]) -> Grid | None:
    """The first with a player, or else the first. `names` are those of the discrete actions."""
    space = env.observation_space
    parts = parts_of(space) or [(None, space)]
    shapes = {key: part.shape for key, part in parts if _is_array(part)}
    first = None
    for key, part in parts:
        if key not in shapes:
            continue
        # Arrays of rows and columns that have one shape are taken for layers of one grid.
        keys = [it for it, shape in shapes.items() if shape == part.shape and len(shape) == 2]
        layers = [camel(it) if str(it)[:1].isalpha() else f"Layer{camel(it)}" for it in keys]
        grid = _grid(env, _stacker(keys), names, layers) if keys[1:] and key == keys[0] else None
        likely, *others = [_selector(key, it) for it in _layouts(part.shape)]
        grid = grid or _grid(env, likely, names)
        if others and not (grid and grid.moves):
            other = _grid(env, others[0], names)
            grid = other if other and other.moves else grid
        if grid and grid.moves:
            return grid
        first = first or grid
    return first


def _is_array(space: Any) -> bool:
    has_cells = isinstance(space, spaces.Box | spaces.MultiBinary | spaces.MultiDiscrete)
    return has_cells and len(space.shape) in (2, 3)


def _stacker(keys: Sequence[Any]) -> Callable[[Any], Any]:
    """A function that gives those arrays of an observation as the channels of one."""
    return lambda observation: np.dstack([observation[it] for it in keys])


def _layouts(shape: tuple[int, ...]) -> Sequence[tuple[int, ...]]:
    """The orders of axes that may put an array's channels last, the likeliest first."""
    if len(shape) == 2:
        return [(0, 1)]
    is_first = shape[0] != shape[1] and (shape[1] == shape[2] or shape[0] < shape[2])
    return [(0, 1, 2), (1, 2, 0)][:: -1 if is_first else 1]


def _selector(key: Any, axes: tuple[int, ...]) -> Callable[[Any], Any]:
    """A function that gives the array of an observation, with its axes in that order."""
    return lambda observation: np.transpose(observation if key is None else observation[key], axes)


def _grid(
    env: Any, select: Callable[[Any], Any], names: Mapping[int, str], layers: Sequence[str] = ()
) -> Grid | None:
    """An array with many values is an image or a table of numbers, and so may one of colours be.

    `layers` are the names of its channels, if they have any.
    """
    first = select(env.reset(seed=0)[0])
    if not all(it in SIDES for it in first.shape[:2]):
        return None
    most_colours = min(MAX_KINDS, first.shape[0] * first.shape[1] // 3)
    if not (_has_classes(first) or names and len(_palette(first)) < most_colours):
        return None
    steps = found_players.play(env, lambda it: select(it).copy())
    seen = np.array([first, *(it.after for it in steps)])
    has_classes = all(map(_has_classes, seen))
    kinds, flags = _classes(seen, layers) if has_classes else _colours(seen)
    if len(kinds) > MAX_KINDS or seen.min() == seen.max():
        return None
    grid = Grid(kinds, read=lambda it: flags(select(it)))
    steps = [it.mapped(lambda cells: with_blanks(flags(cells))) for it in steps]
    if player := found_players.in_grid(steps, [*names]):
        return with_player(grid, player, names)
    return grid if has_classes else None


def with_blanks(flags: Any) -> Any:
    """Adds a channel for the cells that have no kind."""
    return np.dstack([flags, ~flags.any(axis=2)])


def with_player(grid: Grid, player: found_players.Player, names: Mapping[int, str]) -> Grid:
    """A cell without a kind is open ground, unless it has turned out to be a wall or the player."""
    kinds, read = [*map(str, grid.kinds)], grid.read or np.asarray
    if len(kinds) in (*player.solid, player.channel):
        kinds.append("Blank")
        grid = Grid(kinds, read=lambda it: with_blanks(read(it)))
    return replace(
        grid,
        player=(player.place or (0, 0)) if player.channel is None else kinds[player.channel],
        moves={names[action]: by for action, by in player.moves.items()},
        solid=[kinds[it] for it in player.solid],
    )


def _has_classes(cells: Any) -> bool:
    """Channels of large numbers are colours."""
    is_small = cells.ndim == 2 or (cells.min() >= 0 and cells.max() < MAX_KINDS)
    return bool(is_small and (cells == cells // 1).all() and len(np.unique(cells)) < MAX_KINDS)


def _classes(seen: Any, layers: Sequence[str]) -> Kinds:
    """A kind for each channel of flags, or else for each value but 0 of each channel."""
    has_channels = seen.ndim == 4
    seen = seen if has_channels else seen[..., None]
    places = range(seen.shape[3])
    if has_channels and seen.max() == 1:
        return [*layers] or [f"Channel{at}" for at in places], lambda cells: cells == 1
    pairs = [(at, int(it)) for at in places for it in np.unique(seen[..., at]) if it]
    stems = layers or [f"Layer{at}" * has_channels for at in places]
    is_flag = [bool(layers) and seen[..., at].max() == 1 for at in places]
    kinds = [stems[at] + f"Class{it}" * (not is_flag[at]) for at, it in pairs]
    channels, values = np.array(pairs, int).reshape(-1, 2).T

    def flags(cells: Any) -> Any:
        cells = np.atleast_3d(cells)
        known = cells[..., channels] == values
        return np.dstack([known, np.count_nonzero(cells, axis=2) > known.sum(axis=2)])

    # Random play may not have met every class.
    return [*(it.replace("-", "Minus") for it in kinds), "Other"], flags


def _palette(cells: Any) -> Any:
    """The different contents of an array's cells, but for zeros."""
    colours = np.unique(cells.reshape(cells.shape[0] * cells.shape[1], -1), axis=0)
    return colours[colours.any(axis=1)]


def _colours(seen: Any) -> Kinds:
    """A kind for each colour or fraction, named after its numbers."""
    # A sample is quicker, and `Other` has what it misses.
    palette = _palette(np.concatenate(seen[:: 1 + seen.size // 1_000_000]))
    kinds = ["Colour" + "_".join(f"{it:.3g}" for it in colour) for colour in palette[:MAX_KINDS]]
    spelling = str.maketrans({".": "p", "-": "Minus", "+": ""})

    def flags(cells: Any) -> Any:
        cells = np.atleast_3d(cells)
        known = (cells[:, :, None] == palette).all(axis=3)
        return np.dstack([known, cells.any(axis=2) & ~known.any(axis=2)])

    return [*(it.translate(spelling) for it in kinds), "Other"], flags
