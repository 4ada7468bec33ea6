"""The grid or the table of things in an observation, as a user names it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import repeat
from typing import Any, NamedTuple

Place = tuple[float, float]
Reading = tuple[float, float, tuple[int, int], bytes, Sequence[tuple[int, Sequence[float]]]]
"""The player's x and y, a grid's width and channels, its flags, and each thing's kind, x, y and fields."""


class WorldCode(NamedTuple):
    """A `Grid` or a `Table`, for the native code."""

    kinds: Sequence[str]
    fields: Sequence[Sequence[tuple[str, float, float]]]
    """Those of each kind, with their usual ranges."""
    solid: Sequence[str]
    moves: Sequence[tuple[str, Place]]
    channels: Sequence[int | None]
    """The number of each channel's kind."""
    player_channel: int | None
    read: Callable[[Any], Reading]
    plain: Place | None = None
    """The player's x and y, if an array of one byte a flag needs no `read`."""


@dataclass(frozen=True)
class Grid:
    """An array of cells, row by row, all of which are in sight.

    Args:
        kinds: For an array of rows, columns and channels, a name or `None` for each channel. For
            one of rows and columns, a dict from its values to names; other values are open ground.
        player: The one of those names that marks the player, or its x and y, or a function of the
            observation that gives them.
        moves: The actions that move the player, by name, each with how far it goes right and down.
        solid: The kinds that no path crosses.
        read: A function from the observation to the array, if it is not the array itself.
        things: Further things, whose x and y are columns and rows of the array.
    """

    kinds: Sequence[str | None] | Mapping[int, str]
    player: str | Place | Callable[[Any], Place] = (0, 0)
    _: KW_ONLY
    moves: Mapping[str, Place] = field(default_factory=dict)
    solid: Sequence[str] = ()
    read: Callable[[Any], Any] | None = None
    things: Table | None = None

    def code(self) -> WorldCode:
        """Checks the names."""
        import numpy as np

        names = list(self.kinds.values() if isinstance(self.kinds, Mapping) else self.kinds)
        values = np.array(list(self.kinds)) if isinstance(self.kinds, Mapping) else None
        marker = self.player if isinstance(self.player, str) else None
        listed = self.things and self.things.code()
        # The table's kinds come first, so that they keep their numbers.
        kinds, fields = ([*listed.kinds], [*listed.fields]) if listed else ([], [])
        kinds += [it for it in dict.fromkeys(names) if it and it not in (marker, *kinds)]
        fields += [()] * (len(kinds) - len(fields))
        for name in [*self.solid, *([marker] if marker else [])]:
            if name not in names and (name == marker or name not in kinds):
                raise ValueError(f"the Grid names {name!r}, which is none of its kinds, {names}")
        select, place = self.read, (0, 0) if isinstance(self.player, str) else self.player

        def read(observation: Any) -> Reading:
            cells = np.asarray(select(observation) if select else observation)
            flags = cells if values is None else cells[..., None] == values
            if flags.ndim != 3:
                wanted = "rows, columns and channels" if values is None else "rows and columns"
                raise ValueError(f"the Grid needs {wanted}, and has the shape {cells.shape}")
            x, y = place(observation) if callable(place) else place
            rows = listed.read(observation)[-1] if listed else ()
            return x, y, flags.shape[1:], flags.astype(bool, copy=False).tobytes(), rows

        channels = [kinds.index(it) if it in kinds else None for it in names]
        player = names.index(marker) if marker else None
        code = WorldCode(kinds, fields, self.solid, [*self.moves.items()], channels, player, read)
        if select or listed or values is not None or callable(place):
            return code
        return code._replace(plain=(place[0], place[1]))


@dataclass(frozen=True)
class Table:
    """Things, with a row of numbers for each.

    Args:
        kind: Their name, or a dict from the values of the column "kind" to names. A row with
            another value there is no thing.
        columns: A name or `None` for each number of a row. "x" and "y" are the place, a row whose
            "present" is 0 is no thing, and any other name is a field.
        player: Its x and y, or a function of the observation that gives them.
        moves: As for a `Grid`.
        ranges: The usual range of each field; by default from -1 to 1.
        read: A function from the observation to the rows, if it is not the rows itself.
        repeats: With `read`, the measures that only repeat the rows. The search asks about the
            things instead. Without `read`, that holds for all the numbers of the observation.
    """

    kind: str | Mapping[int, str]
    columns: Sequence[str | None] = ("x", "y")
    player: Place | Callable[[Any], Place] = (0, 0)
    _: KW_ONLY
    moves: Mapping[str, Place] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    read: Callable[[Any], Any] | None = None
    repeats: Sequence[str] = ()

    def code(self) -> WorldCode:
        """Checks the names."""
        import numpy as np

        columns = list(self.columns)
        names = {0: self.kind} if isinstance(self.kind, str) else self.kind
        kinds = [*dict.fromkeys(names.values())]
        numbers = {value: kinds.index(name) for value, name in names.items()}
        needed = ["x", "y"] if isinstance(self.kind, str) else ["kind", "x", "y"]
        if not set(needed) <= set(columns):
            raise ValueError(f"this Table needs the columns {needed}, and has {columns}")
        fields = [it for it in columns if it is not None and it not in (*needed, "present")]
        order = [columns.index(it) for it in ("x", "y", *fields)]

        def read(observation: Any) -> Reading:
            rows = np.asarray(self.read(observation) if self.read else observation, dtype=float)
            if rows.size and rows.shape[1:] != (len(columns),):
                raise ValueError(
                    f"the Table has {len(columns)} columns, not the shape {rows.shape}"
                )
            rows = rows.reshape(-1, len(columns))
            if "present" in columns:
                rows = rows[rows[:, columns.index("present")] != 0]
            x, y = self.player(observation) if callable(self.player) else self.player
            values = rows[:, columns.index("kind")].tolist() if "kind" in needed else repeat(0)
            pairs = zip(values, rows[:, order].tolist(), strict=False)
            return x, y, (0, 0), b"", [(numbers[it], row) for it, row in pairs if it in numbers]

        declared = [(it, *self.ranges.get(it, (-1.0, 1.0))) for it in fields]
        return WorldCode(kinds, [declared] * len(kinds), (), [*self.moves.items()], (), None, read)


World = Grid | Table
