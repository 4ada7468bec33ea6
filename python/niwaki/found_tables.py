"""Finds lists of things in an unknown environment, and by play the player and its moves."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from niwaki import found_players
from niwaki.found_players import Motion, Step
from niwaki.spaces import MAX_MEASURES, camel, numbers, parts_of
from niwaki.worlds import Place, Table

# An array with longer rows is a map, unless its columns have different bounds.
MAX_ROW = 4
MAX_COLUMNS = 16
# Two parts share their coordinates if the widths of their bounds are within this factor.
MAX_WIDTH_RATIO = 4


class Part(NamedTuple):
    """A part of an observation that may hold places."""

    key: Any
    space: Any
    columns: list[str]
    """They begin with x and y."""
    read: Callable[[Any], Any]
    """Gives its rows, from the whole observation."""
    size: Any
    """The width and the height of its bounds."""

    @property
    def kind(self) -> str:
        name = "" if self.key is None else camel(self.key)
        return name if name[:1].isalpha() and name != "Player" else f"Thing{name}"

    @property
    def is_sequence(self) -> bool:
        return isinstance(self.space, spaces.Sequence)

    @property
    def is_list(self) -> bool:
        return self.is_sequence or len(self.space.shape or ()) == 2

    def shares_coordinates(self, other: Part) -> bool:
        own, others = self.size, other.size
        return bool(((own <= MAX_WIDTH_RATIO * others) & (others <= MAX_WIDTH_RATIO * own)).all())


def find(env: Any, names: Mapping[int, str], has_map: bool = False) -> Table | None:
    """A `Sequence` always holds things. Arrays do if they share the coordinates of a player.

    A player is only looked for beside a list or a map. Otherwise its numbers say all there is.
    """
    space = env.observation_space
    parts = [part for it in parts_of(space) or [(None, space)] if (part := _part(*it))]
    lists, sequences = [it for it in parts if it.is_list], [it for it in parts if it.is_sequence]
    players = [
        at
        for at, part in enumerate(parts)
        if not part.is_list and (has_map or any(map(part.shares_coordinates, lists)))
    ]
    if not (names and (players or sequences)):
        return _table(sequences) if sequences else None
    steps = found_players.play(env, lambda it: [part.read(it)[:, :2].copy() for part in parts])

    # Things that move against the player's actions are seen from where it is.
    listed = [at for at, part in enumerate(parts) if part.is_sequence]
    if moves := _moves(steps, [-_shift(it, listed) for it in steps], names):
        return replace(_table(sequences), moves=moves)
    for at in players:
        if moves := _moves(steps, [_shift(it, [at]) for it in steps], names):
            player, others = parts[at], parts[:at] + parts[at + 1 :]
            things = [
                it
                for it in others
                if it.is_sequence
                or (it.shares_coordinates(player) and (it.is_list or len(it.columns) == 2))
            ]
            return replace(_table(things), player=_place_of(player), moves=moves)
    return _table(sequences) if sequences else None


def _place_of(player: Part) -> Callable[[Any], Place]:
    return lambda observation: tuple(player.read(observation)[0, :2].tolist())


def _part(key: Any, space: Any) -> Part | None:
    """A row begins with x and y, or is a dict that has those."""
    is_sequence = isinstance(space, spaces.Sequence)
    row = space.feature_space if is_sequence else space
    keys: list[Any] = []
    if isinstance(row, spaces.Dict) and {"x", "y"} <= set(row):
        keys = ["x", "y", *(it for it in row if it not in ("x", "y", "id"))]
        keys = [it for it in keys if row[it].shape in ((), (1,))]
        if keys[:2] != ["x", "y"]:
            return None
        columns = ["x", "y", *map(camel, keys[2:])]
        axes = [numbers(row[it], "Obs", 1)[0] for it in "xy"]
        size = np.array([it.high - it.low for it in axes])
    elif isinstance(row, spaces.Box) and 1 <= len(row.shape) <= 2 - is_sequence:
        is_map = row.shape[-1] > MAX_ROW and row.high.min() == row.high.max() and not is_sequence
        if row.shape[-1] < 2 or is_map or (row.shape[-1] > MAX_COLUMNS and not is_sequence):
            return None
        columns = ["x", "y", *(f"Field{it}" for it in range(2, row.shape[-1]))]
        size = (row.high.astype(float) - row.low).ravel()[:2]
    else:
        return None

    def read(observation: Any) -> Any:
        rows = observation if key is None else observation[key]
        if keys:
            is_by_row = is_sequence and not space.stack
            rows = [[one[it] for one in rows] if is_by_row else rows[it] for it in keys]
            rows = np.transpose([np.ravel(it) for it in rows])
        return np.asarray(rows, dtype=float).reshape(-1, len(columns))

    return Part(key, space, columns, read, size)


def _table(parts: Sequence[Part]) -> Table:
    """One kind for each part. A field that a part lacks is unknown."""
    columns = [*dict.fromkeys(["kind", "x", "y", *(name for it in parts for name in it.columns)])]
    places = [[columns.index(name) for name in it.columns] for it in parts]

    def read(observation: Any) -> Any:
        blocks = [np.empty((0, len(columns)))]
        for kind, (part, own) in enumerate(zip(parts, places, strict=True)):
            rows = part.read(observation)
            blocks.append(np.full((len(rows), len(columns)), np.nan))
            blocks[-1][:, 0], blocks[-1][:, own] = kind, rows
        return np.concatenate(blocks)

    arrays = [it for it in parts if it.is_list and not it.is_sequence]
    arrays = [it for it in arrays if np.prod(it.space.shape) <= MAX_MEASURES // 2]
    repeated = spaces.Dict([(it.key, it.space) for it in arrays])
    repeats = [it.name for it in numbers(repeated, "Obs", len(arrays) * MAX_MEASURES)]
    return Table(dict(enumerate(it.kind for it in parts)), columns, read=read, repeats=repeats)


def _shift(step: Step, parts: Sequence[int]) -> Any:
    """How far the rows of those parts have mostly moved, if any can be compared."""
    pairs = [(step.before[it], step.after[it]) for it in parts]
    shifts = [after - before for before, after in pairs if len(before) == len(after) > 0]
    return np.median(np.concatenate(shifts), axis=0) if shifts else np.full(2, np.nan)


def _moves(steps: Sequence[Step], shifts: Any, names: Mapping[int, str]) -> dict[str, Place]:
    """The usual shift of each action after which the shifts keep to one direction."""
    shifts = np.array(shifts)
    is_known = np.isfinite(shifts).all(axis=1)
    if not is_known.any():
        return {}
    least = np.percentile(np.abs(shifts[is_known]).max(axis=1), 80) / 2
    ways = np.sign(shifts) * (np.abs(shifts) > least)
    motions = [Motion(None, (x, y) if np.isfinite(x + y) else None) for x, y in ways.tolist()]
    actions, moves = np.array([it.action for it in steps]).ravel(), {}
    for action, way in found_players.find_moves(steps, motions, [*names]).items():
        usual = np.median(shifts[(actions == action) & (ways == way).all(axis=1)], axis=0)
        right, down = (float(f"{it:.2g}") + 0.0 for it in usual * np.abs(way))
        moves[names[action]] = (right, down)
    return moves
