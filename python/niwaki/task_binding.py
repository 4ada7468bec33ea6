"""What exported code needs to know of a task: where its measures are, and its actions' values."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from niwaki.task_code import Element, Numbers
from niwaki.worlds import Grid, World

MAX_DEPTH = 16
MAX_ITEMS = 1000

Literal = dict[str, Any]
"""A value, in the form of the native code's `Literal`."""


def binding(
    measures: Mapping[str, Any], actions: Mapping[str, Any], masked: Any, world: World | None
) -> str:
    """The first two map names to sources, and `masked` is the action space if the game has masks.

    Whatever is no plain data is left for the host to fill in.
    """
    paths, values = {}, {}
    for name, source in measures.items():
        if isinstance(source, Element):
            try:
                paths[name] = [literal(key) for key in source.flatten.places[source.place]]
            except TypeError:
                continue
    for name, source in actions.items():
        try:
            values[name] = source.make.literal() if isinstance(source, Numbers) else literal(source)
        except TypeError:
            continue
    gym: dict[str, Any] = {"measures": paths, "actions": values}
    if hasattr(masked, "start") and not masked.shape:
        gym["mask_start"] = int(masked.start)
    elif hasattr(masked, "nvec") and all(isinstance(it, Numbers) for it in [*actions.values()][:1]):
        gym["mask_branches"] = [
            *zip(masked.start.ravel().tolist(), masked.nvec.ravel().tolist(), strict=True)
        ]
    elif masked is not None:
        gym["actions"] = {}
    table = world.things if isinstance(world, Grid) else world
    if isinstance(world, Grid) and not (world.read or table) and isinstance(world.player, str):
        classes = dict(world.kinds) if isinstance(world.kinds, Mapping) else {}
        kinds = [it or "" for it in classes.values() or world.kinds]
        numbers = [int(it) for it in classes]
        gym["grid"] = {"kinds": kinds, "values": numbers, "player": kinds.index(world.player)}
    if table:
        gym["repeats"] = [*(table.repeats if table.read else paths)]
    return json.dumps(gym)


def literal(value: Any, depth: int = 0) -> Literal:
    """Raises `TypeError` unless the value is made of numbers, text, containers and arrays."""
    kind = type(value)
    if depth > MAX_DEPTH or (kind in (list, tuple, dict) and len(value) > MAX_ITEMS):
        raise TypeError("the value is too large to write out")
    if kind.__module__ == "numpy" and hasattr(value, "tolist"):
        plain = literal(value.tolist(), depth + 1)
        return {"array": [value.dtype.name, plain]} if kind.__name__ == "ndarray" else plain
    if kind in (list, tuple):
        return {kind.__name__: [literal(item, depth + 1) for item in value]}
    if kind is dict:
        return {"dict": [[literal(it, depth + 1) for it in entry] for entry in value.items()]}
    if kind is bool or (kind is float and math.isfinite(value)):
        return {kind.__name__: value}
    if isinstance(value, int) and abs(value) < 2**63:
        return {"int": int(value)}
    if kind is str and not any("\ud800" <= letter <= "\udfff" for letter in value):
        return {"text": value}
    raise TypeError(f"{kind.__name__} cannot be written out")
