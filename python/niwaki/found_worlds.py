"""Finds the world of an unknown environment: a grid, lists of things, or both in one frame."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from niwaki import found_grids, found_players, found_tables
from niwaki.found_players import Motion, Player, Step
from niwaki.worlds import Grid, Table, World


def find(env: Any, names: Mapping[int, str], needs_player: bool) -> World | None:
    """`names` are those of the discrete actions. An array without a player may be taken for no grid."""
    grid = found_grids.find(env, names)
    if grid and not grid.moves and (terrain := _as_terrain(env, grid, names)):
        return terrain
    table = found_tables.find(env, names)
    if grid and grid.moves:
        return replace(grid, things=table and _in_cells(table, grid))
    return table or (None if needs_player else grid)


def _in_cells(table: Table, grid: Grid) -> Table:
    """The table in the grid's coordinates. The moves that both have show how those relate."""
    shared = [it for it in table.moves if it in grid.moves]
    if not shared:
        return table
    own, cells = (np.array([it[name] for name in shared]) for it in (table.moves, grid.moves))
    # An axis that no move follows stays as it is.
    matrix = np.eye(2) + np.linalg.lstsq(own, cells - own, rcond=None)[0]
    read_rows, read_flags = table.read or np.asarray, grid.read or np.asarray
    channel = [*grid.kinds].index(grid.player) if isinstance(grid.player, str) else None

    def read(observation: Any) -> Any:
        rows, at = read_rows(observation), grid.player
        if channel is not None:
            flags = read_flags(observation)[..., channel]
            at = (flags.argmax() % flags.shape[1], flags.argmax() // flags.shape[1])
        origin = table.player(observation) if callable(table.player) else table.player
        rows[:, 1:3] = ((rows[:, 1:3] - origin) @ matrix + at).round(6)
        return rows

    return replace(table, read=read)


def _as_terrain(env: Any, grid: Grid, names: Mapping[int, str]) -> Grid | None:
    """The grid as the ground for a player whose place is beside it, if there is one.

    Its first axis may be x or y. The right one explains more of where the player is stopped, and
    of which cells change.
    """
    table = found_tables.find(env, names, has_map=True)
    if not (table and callable(table.player)):
        return None
    read, place = grid.read or np.asarray, table.player
    steps = found_players.play(env, lambda it: (found_grids.with_blanks(read(it)), place(it)))
    starts, ends = np.array([(it.before[1], it.after[1]) for it in steps]).swapaxes(0, 1)
    places = np.r_[starts, ends]
    if (places % 1).any() or places.min() < 0:
        return None
    starts, ends = starts.astype(int), ends.astype(int)
    pairs = zip(starts.tolist(), (ends - starts).tolist(), strict=True)
    motions = [Motion((x, y), (right, down)) for (x, y), (right, down) in pairs]
    readings = []
    for axes in (0, 1, 2), (1, 0, 2):
        turned = [it._replace(before=it.before[0], after=it.after[0]) for it in steps]
        turned = [it.mapped(partial(np.transpose, axes=axes)) for it in turned]
        if (places.max(axis=0) < turned[0].before.shape[1::-1]).all():
            player = found_players.player_of(None, None, turned, motions, [*names])
            readings.append((_explained(turned, motions, player), axes, player))
    if not any(it[0] for it in readings):
        return None
    _, axes, player = max(readings, key=lambda it: it[0])
    grid = replace(grid, read=lambda it: read(it).transpose(axes))
    return replace(found_grids.with_player(grid, player, names), player=place, things=table)


def _explained(steps: list[Step], motions: list[Motion], player: Player) -> int:
    """How many moves lead to a cell that is solid, or that changes."""
    count = 0
    for step, motion in zip(steps, motions, strict=True):
        if cell := found_players.cell_ahead(step, motion, player.moves):
            before, after = step.before[cell], step.after[cell]
            count += bool(before[player.solid].any() or (before != after).any())
    return count
