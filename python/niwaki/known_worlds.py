"""MinAtar, MiniGrid, HighwayEnv and the platformer, under the names that their documentation uses."""

from __future__ import annotations

import contextlib
import importlib.util
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

from niwaki.env import PLAYER_FACTS, PlatformerEnv
from niwaki.spaces import camel
from niwaki.worlds import Grid, Table, World

_MINATAR_ACTIONS = ["Wait", "Left", "Up", "Right", "Down", "Fire"]
_STEPS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_AXES = {"breakout": "Left Right", "space_invaders": "Left Right", "freeway": "Up Down"}

_MINIGRID_ACTIONS = ["Left", "Right", "Forward", "PickUp", "Drop", "Toggle", "Done"]
_OBJECTS = ["Unseen", None, "Wall", "Floor", "Door", "Key", "Ball", "Box", "Goal", "Lava"]
_DOORS = ["OpenDoor", "ClosedDoor", "LockedDoor"]
_COLOURS = ["Red", "Green", "Blue", "Purple", "Yellow", "Grey"]

_LANE_CHANGES = {"LaneLeft": (0, -4), "LaneRight": (0, 4)}

_TERRAIN = {"Solid": -10, "OneWay": -11, "Brick": 16, "Question": 21, "Coin": 34, "Pipe": 20}
_BODIES = {
    "Enemy": range(2, 14),
    "Stompable": [*range(2, 9), 13],
    "Unstompable": [9, 10, 12],
    "Item": [14, 15],
}


class Known(NamedTuple):
    """What is known of an environment. Its moves have the names of `actions`."""

    world: World
    actions: list[str]
    idle: str
    measures: list[str]


class _WithoutLastAction(gymnasium.Wrapper[Any, Any, Any, Any]):
    """MinAtar's sticky actions outlast a reset, so its episodes would not follow from their seeds."""

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        # Wrappers that only check how they are called would take a tenth of a step's time.
        while isinstance(env, (OrderEnforcing, PassiveEnvChecker)):
            env = env.env
        self.step = env.step  # type: ignore[method-assign]

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        game = self.get_wrapper_attr("game")
        game.last_action = 0
        if seed is not None:
            # MinAtar would make a new generator, which takes as long as thirty steps.
            game.random.seed(seed)
            game.env.random = game.random
        return self.env.reset(options=options)

    def render(self) -> None:
        """Its picture has one pixel a cell, and a replay draws a better one."""


def make(name: str, options: dict[str, Any]) -> Any:
    """`gymnasium.make`, after importing the package that registers a well-known id, or that its namespace names."""
    if name not in gymnasium.registry and ":" not in name:
        if name.startswith("MinAtar/"):
            importlib.import_module("minatar.gym").register_envs()
        elif name.startswith(("MiniGrid-", "BabyAI-")):
            importlib.import_module("minigrid")
        elif "/" in name:
            _import_namespace(name)
        elif name[:1].islower():
            # Its ids have no common beginning.
            with contextlib.suppress(ImportError):
                importlib.import_module("highway_env")
    env = gymnasium.make(name, **options)
    return _WithoutLastAction(env) if name.startswith("MinAtar/") else env


def _import_namespace(name: str) -> None:
    """By Gymnasium's convention, the package of `NAMESPACE/ID` or its `envs` registers that id."""
    namespace = name.partition("/")[0]
    for module in namespace, f"{namespace}.envs":
        is_registered = any(it.namespace == namespace for it in gymnasium.registry.values())
        if is_registered or not (namespace.isidentifier() and importlib.util.find_spec(module)):
            return
        if not hasattr(importlib.import_module(module), "__path__"):
            return


def find(env: Any) -> Known | None:
    """`None` for another environment, or if a wrapper has changed what its numbers mean."""
    game = getattr(env, "unwrapped", env)
    package = type(game).__module__.partition(".")[0]
    known = {"minatar": _minatar, "minigrid": _minigrid, "highway_env": _highway}.get(package)
    known = _platformer if isinstance(game, PlatformerEnv) else known
    spaces = "observation_space", "action_space"
    is_plain = known and all(getattr(env, it) == getattr(game, it) for it in spaces)
    return known(game) if known and is_plain else None


def _minatar(env: Any) -> Known:
    channels = env.game.env.channels
    kinds = [camel(it) for it in sorted(channels, key=channels.get)]
    moves = {it: _STEPS[it] for it in _AXES.get(env.game.env_name, " ".join(_STEPS)).split()}
    actions = [_MINATAR_ACTIONS[it] for it in env.action_set]
    return Known(Grid(kinds, kinds[0], moves=moves), actions, "Wait", [])


def _minigrid_flags(observation: Any) -> Any:
    objects, colours, states = observation["image"].T[..., None]
    is_coloured, is_door = objects > _OBJECTS.index("Wall"), objects == _OBJECTS.index("Door")
    layers = (
        objects == np.arange(len(_OBJECTS)),
        is_door & (states == np.arange(len(_DOORS))),
        is_coloured & (colours == np.arange(len(_COLOURS))),
    )
    return np.concatenate(layers, axis=2)


def _minigrid(env: Any) -> Known:
    """The agent looks up from the middle of the last row, so a path to the side begins with a turn."""
    side = env.agent_view_size
    world = Grid(
        [*_OBJECTS, *_DOORS, *_COLOURS],
        (side // 2, side - 1),
        moves={"Forward": (0, -1), "Left": (-1, 0), "Right": (1, 0)},
        solid=["Unseen", "Wall", "Key", "Ball", "Box", "Lava", "ClosedDoor", "LockedDoor"],
        read=_minigrid_flags,
    )
    return Known(world, _MINIGRID_ACTIONS, "Done", [])


def _highway(env: Any) -> Known | None:
    """The other vehicles, in metres and relative to the player, whose own row comes first."""
    seen = env.observation_type
    if type(seen).__name__ != "KinematicObservation" or not {"x", "y"} <= set(seen.features):
        return None
    features, is_absolute = list(seen.features), seen.absolute
    ranges = (seen.features_range or {}) if seen.normalize else {}
    low, high = np.array([ranges.get(it, (-1, 1)) for it in features], dtype=float).T
    place = [features.index("x"), features.index("y")]

    def rows(observation: Any) -> Any:
        table = (low + high) / 2 + observation * (high - low) / 2
        table[1:, place] += 0 if is_absolute else table[0, place]
        return table

    def player(observation: Any) -> tuple[float, float]:
        x, y = rows(observation)[0, place].tolist()
        return x, y

    columns = [{"presence": "present", "x": "x", "y": "y"}.get(it, camel(it)) for it in features]
    owners = ["Own", *(f"Row{it}" for it in range(1, seen.vehicles_count))]
    measures = [own + camel(it) for own in owners for it in features]
    actions = [camel(it.lower()) for it in getattr(env.action_type, "actions", {}).values()]
    world = Table(
        "Vehicle",
        columns,
        player,
        moves={name: step for name, step in _LANE_CHANGES.items() if name in actions},
        ranges={name: (a, b) for name, a, b in zip(columns, low, high, strict=True)},
        read=lambda observation: rows(observation)[1:],
        repeats=measures[len(features) :],
    )
    return Known(world, actions, "Idle", measures)


def _platformer_flags(observation: Any) -> Any:
    terrain, bodies = observation["terrain"], observation["bodies"]
    layers = [terrain == it for it in _TERRAIN.values()] + [terrain != 0]
    return np.dstack(layers + [np.isin(bodies, it) for it in _BODIES.values()])


def _platformer(env: Any) -> Known | None:
    """The kinds of `--controller raw`, which need the grids at their usual zooms."""
    if env.spec is None or any(it.endswith("_zoom") for it in env.spec.kwargs):
        return None
    world = Grid([*_TERRAIN, "Obstacle", *_BODIES], (11, 11), read=_platformer_flags)
    return Known(world, [], "", [camel(it) for it in PLAYER_FACTS])
