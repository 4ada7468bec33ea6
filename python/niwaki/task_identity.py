"""What a run records of its task, so that another task cannot resume it."""

from __future__ import annotations

import json
import zlib
from dataclasses import replace
from typing import Any

from niwaki import _native
from niwaki.masks import FirstAllowed
from niwaki.task_code import Element, Numbers
from niwaki.task_episodes import Game
from niwaki.task_leaves import Action, Leaf

MAX_TEXT = 400


def describe(game: Game, env: Any, own_grammar: str | None) -> dict[str, str]:
    """Names and constants only: the code of functions is left out, so that it can be mended."""
    spec = getattr(env, "spec", None)
    options = dict(getattr(spec, "kwargs", None) or {})
    options.pop("render_mode", None)
    limit = getattr(spec, "max_episode_steps", None)
    # The platformer's own limit follows from its options.
    if limit and limit != getattr(getattr(env, "unwrapped", None), "step_limit", None):
        options["max_episode_steps"] = limit
    layers = [env]
    while _holds_env(layers[-1]) and hasattr(layers[-1], "unwrapped"):
        layers.append(layers[-1].env)
    wrappers = [type(layer).__name__ for layer in layers[:-1]]
    leaves = sorted(map(_as_recorded, game.leaves.all), key=lambda leaf: leaf.name)
    conditions = [it for leaf in leaves if leaf.kind != "action" for it in _conditions(leaf)]
    description = {
        "environment": getattr(spec, "id", type(layers[-1]).__name__),
        "environment_options": _text(options),
        "wrappers": _text([name for name in wrappers if name != "PassiveEnvChecker"]),
        "conditions": ", ".join(text for _, text in sorted(conditions)),
        "actions": _text({leaf.name: leaf.source for leaf in leaves if leaf.kind == "action"}),
        "idle": _text(game.leaves.idle),
        "episodes": str(game.episodes),
        "max_steps": str(game.max_steps or "none"),
        "own_grammar": "none" if own_grammar is None else _checksum(" ".join(own_grammar.split())),
    }
    return {
        key: text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]}… {_checksum(text)}"
        for key, text in description.items()
    }


def _holds_env(layer: Any) -> bool:
    """It leaves `__dict__` alone: once that is read, CPython is slower at each of an object's attributes."""
    try:
        object.__getattribute__(layer, "env")
    except AttributeError:
        return False
    return not hasattr(type(layer), "env")


def _as_recorded(leaf: Leaf) -> Leaf:
    return replace(leaf, name=leaf.alias or leaf.name)


def _conditions(leaf: Leaf) -> list[tuple[str, str]]:
    if leaf.categories:
        return [(leaf.name, f"{leaf.name}({' '.join(leaf.categories)})")]
    # Sampled ranges are left out, since a noisy game's differ each time.
    if not (numbers := leaf.thresholds) or isinstance(leaf.source, Element):
        return [(leaf.name, leaf.name)]
    span = f"({numbers[0]} to {numbers[-1]} in {len(numbers)})"
    return [(name, name + span) for name in _native.comparisons(leaf.name)]


def _text(value: Any) -> str:
    return json.dumps(value, default=_plain, skipkeys=True, ensure_ascii=False)


def _plain(value: Any) -> Any:
    """Not `repr`, which may hold an address."""
    if isinstance(value, FirstAllowed):
        return value.start
    if isinstance(value, Action):
        return {key: it for key, it in vars(value).items() if key != "halt"}
    if isinstance(value, Numbers):
        names = value.recorded_names or [name for name, *_ in value.parameters]
        return [(name, *it[1:]) for name, it in zip(names, value.parameters, strict=True)]
    if callable(value):
        return "function"
    return value.tolist() if hasattr(value, "tolist") else type(value).__name__


def _checksum(text: str) -> str:
    return f"CRC-32 {zlib.crc32(text.encode()):08x}"
