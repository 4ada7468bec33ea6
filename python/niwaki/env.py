"""The benchmark as a Gymnasium environment, ``niwaki/Platformer-v0``."""

from __future__ import annotations

import copy
import dataclasses
import json
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from niwaki import _native
from niwaki.scalars import plain, whole

__all__ = [
    "DOWN",
    "JUMP",
    "LEFT",
    "PLAYER_FACTS",
    "RIGHT",
    "SPEED",
    "TEST_SEEDS",
    "PlatformerEnv",
]

LEFT, RIGHT, DOWN, JUMP, SPEED = 1, 2, 4, 8, 16

TEST_SEEDS = range(666, 686)
"""The seeds of the test set, which a reset without a seed never draws."""

_FAR = 2**24
_FACT_LIMITS = {
    "x": (-_FAR, _FAR),
    "y": (-_FAR, _FAR),
    "mode": (0, 2),
    "on_ground": (0, 1),
    "may_jump": (0, 1),
    "can_shoot": (0, 1),
    "carrying": (0, 1),
    "time_left": (0, 100_000),
    "kills": (0, _FAR),
    "stomp_kills": (0, _FAR),
    "fire_kills": (0, _FAR),
    "shell_kills": (0, _FAR),
}
PLAYER_FACTS = tuple(_FACT_LIMITS)
"""The names of the numbers in an observation's ``player``."""

_GRID = (23, 23)
_POSITIONS = (64, 3)
_ACTIONS = 32
_TICKS_A_SECOND = 15
_DEFAULTS = {
    "difficulty": 0,
    "type": "overground",
    "length": 320,
    "dead_ends": True,
    "enemies": True,
    "time_limit": 100,
    "mode": "fire",
    "level_file": None,
}
_GENERATOR_OPTIONS = {"difficulty", "type", "length", "dead_ends", "enemies"}

Observation = dict[str, NDArray[Any]]


def _settings(base: dict[str, Any], options: dict[str, Any]) -> _native.EpisodeSettings:
    for name in options:
        if name not in base:
            raise TypeError(f"there is no option `{name}`; there are {', '.join(base)}")
    merged = base | options
    if merged["level_file"] is not None and (idle := _GENERATOR_OPTIONS & options.keys()):
        raise ValueError(f"`{min(idle)}` is for generated levels, and `level_file` is set")
    return _native.EpisodeSettings(**{name: plain(value) for name, value in merged.items()})


def _draw_seed(random: np.random.Generator) -> int:
    seed = int(random.integers(2**31 - len(TEST_SEEDS)))
    return seed if seed < TEST_SEEDS.start else seed + len(TEST_SEEDS)


def _unsigned(seed: int) -> int:
    """A seed that Gymnasium takes: levels have negative ones too."""
    seed = whole(seed)
    return seed if seed >= 0 else seed % 2**32


def _signed(seed: int) -> int:
    """A seed that the generator takes: libraries also pass ones above 31 bits."""
    return (whole(seed) + 2**31) % 2**32 - 2**31


def _observation_space(positions: bool) -> spaces.Space[Any]:
    low, high = np.array(list(_FACT_LIMITS.values()), np.float32).T
    space = spaces.Dict(
        terrain=spaces.Box(-128, 127, _GRID, np.int8),
        bodies=spaces.Box(0, 25, _GRID, np.int8),
        player=spaces.Box(low, high, dtype=np.float32),
    )
    if positions:
        space["positions"] = spaces.Box(-_FAR, _FAR, _POSITIONS, np.float32)
    return space


class _Game:
    """What the single and the vector environment have in common."""

    _positions = False
    step_limit: int
    """The most steps of an episode."""

    def __init__(
        self,
        render_mode: str | None,
        terrain_zoom: int,
        body_zoom: int,
        positions: bool,
        options: dict[str, Any],
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"`render_mode` is None or 'rgb_array', not {render_mode!r}")
        self.render_mode = render_mode
        self._settings = _settings(_DEFAULTS, options)
        self._options = _DEFAULTS | options | {"level_file": self._settings.level_text}
        self._episodes = _native.Episodes(whole(terrain_zoom), whole(body_zoom))
        self._positions = positions
        self.step_limit = _TICKS_A_SECOND * whole(self._options["time_limit"]) - 1

    def __setattr__(self, name: str, value: Any) -> None:
        # Gymnasium hands over the spec afterwards, and only the clock can tell its step limit.
        if name == "spec" and isinstance(value, EnvSpec) and value.max_episode_steps is None:
            value = dataclasses.replace(value, max_episode_steps=self.step_limit)
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles of earlier releases have `_terms`.
        vars(self).update({"_settings" if key == "_terms" else key: state[key] for key in state})

    def __copy__(self) -> Any:
        return copy.deepcopy(self)

    def _settings_with(self, options: dict[str, Any] | None) -> _native.EpisodeSettings:
        return _settings(self._options, options) if options else self._settings

    def _ensure_begun(self) -> None:
        if not self._episodes:
            raise ResetNeeded("the episode has not begun; call reset() first")

    def _observe(self, *batch: int) -> Observation:
        terrain, bodies, player = self._episodes.observe()
        seen: Observation = {
            "terrain": np.ndarray(batch + _GRID, np.int8, terrain),
            "bodies": np.ndarray(batch + _GRID, np.int8, bodies),
            "player": np.ndarray((*batch, len(PLAYER_FACTS)), np.float32, player),
        }
        if self._positions:
            positions = self._episodes.positions(_POSITIONS[0])
            seen["positions"] = np.ndarray(batch + _POSITIONS, np.float32, positions)
        return seen

    def _result(self, index: int) -> dict[str, Any]:
        result: dict[str, Any] = json.loads(self._episodes.summary(index))
        return result

    def _draw(self, index: int) -> NDArray[np.uint8]:
        self._ensure_begun()
        height, width, pixels = self._episodes.draw(index)
        return np.ndarray((height, width, 3), np.uint8, pixels)


class PlatformerEnv(_Game, gymnasium.Env[Observation, Any]):
    """One level at a time, one tick a step.

    An action is the sum of the keys that are held, and a reward is the change of the score.

    Args:
        render_mode: ``None`` or ``"rgb_array"``.
        terrain_zoom: what the terrain grid tells apart: 0 ids, 1 classes, 2 something or nothing.
        body_zoom: the same for the body grid.
        positions: whether observations have each body's kind, x and y, in pixels.
        options: ``difficulty``, ``type``, ``length``, ``dead_ends`` and ``enemies``, or
            ``level_file``; and ``time_limit`` and ``mode``.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 15}  # noqa: RUF012

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        terrain_zoom: int = 1,
        body_zoom: int = 0,
        positions: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(render_mode, terrain_zoom, body_zoom, positions, options)
        self.observation_space = _observation_space(positions)
        self.action_space = spaces.Discrete(_ACTIONS)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts the level of ``seed``, or a random one. ``options`` hold for this episode."""
        settings = self._settings_with(options)
        super().reset(seed=None if seed is None else _unsigned(seed))
        level = _draw_seed(self.np_random) if seed is None else _signed(seed)
        self._episodes.start(0, settings, level)
        return self._observe(), {"level_seed": level}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Plays a tick. The last step's info holds the episode's result."""
        self._ensure_begun()
        if not 0 <= (action := whole(action)) < _ACTIONS:
            raise ValueError(f"an action is a sum of keys, from 0 to 31, not {action}")
        reward, (terminated,), (truncated,) = self._episodes.step(bytes([action]))
        info = self._result(0) if terminated or truncated else {}
        return self._observe(), memoryview(reward).cast("d")[0], terminated > 0, truncated > 0, info

    def render(self) -> Any:
        """The screen as rows of RGB pixels, or ``None`` without a render mode."""
        return self._draw(0) if self.render_mode else None

    @property
    def key_string(self) -> str:
        """The episode's actions so far, as ``niwaki play --keys`` takes them."""
        self._ensure_begun()
        return self._episodes.keys(0)
