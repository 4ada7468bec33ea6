"""Many episodes of the benchmark in one native call, for ``gymnasium.make_vec``."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from niwaki import _native, env
from niwaki.env import Observation
from niwaki.scalars import plain, whole

__all__ = ["PlatformerVectorEnv"]


class PlatformerVectorEnv(env._Game, VectorEnv[Observation, Any, NDArray[Any]]):
    """Gives what a ``SyncVectorEnv`` of ``num_envs`` single environments gives, much faster.

    The other arguments are those of :class:`niwaki.env.PlatformerEnv`. An episode is truncated after
    ``max_episode_steps``, and one that has ended starts again on a random level as ``autoreset_mode`` says.
    """

    metadata = env.PlatformerEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        *,
        terrain_zoom: int = 1,
        body_zoom: int = 0,
        positions: bool = False,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if (num_envs := whole(num_envs)) < 1:
            raise ValueError(f"`num_envs` is at least 1, not {num_envs}")
        super().__init__(render_mode, terrain_zoom, body_zoom, positions, options)
        self._limit = None if max_episode_steps in (None, -1) else whole(max_episode_steps)
        if self._limit is not None and self._limit < 1:
            raise ValueError(f"`max_episode_steps` is at least 1, not {max_episode_steps}")
        self.step_limit = min(self.step_limit, self._limit or self.step_limit)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._steps = np.zeros(num_envs, np.int64)
        self.num_envs = num_envs
        self.single_observation_space = env._observation_space(positions)
        self.single_action_space = spaces.Discrete(env._ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._ended = np.zeros(num_envs, np.bool_)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts the levels of a list of seeds, of ``seed``, ``seed + 1``, …, or random ones.

        ``options`` hold for these episodes. With ``reset_mask`` among them, only some start again.
        """
        seeds = self._spread(seed)
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise ValueError(f"`reset_mask` is an array of {self.num_envs} booleans")
        if not mask.all():
            self._ensure_begun()
        settings = self._settings_with(options)
        if seeds[0] is not None:
            super().reset(seed=env._unsigned(seeds[0]))
        infos: dict[str, Any] = {}
        for index in mask.nonzero()[0].tolist():
            self._start(index, settings, seeds[index], infos)
        self._ended[mask] = False
        return self._observe(self.num_envs), infos

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Plays a tick of every episode."""
        self._ensure_begun()
        actions = np.asarray(actions)
        if (
            actions.shape != (self.num_envs,)
            or actions.dtype.kind not in "iu"
            or not 0 <= actions.min() <= actions.max() < env._ACTIONS
        ):
            raise ValueError(f"actions are {self.num_envs} integers from 0 to 31, not {actions!r}")
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded("an episode has ended; reset it with options={'reset_mask': ...}")
        stepped = self._episodes.step(actions.astype(np.uint8).tobytes())
        rewards = np.frombuffer(stepped[0], np.float64)
        terminated = np.frombuffer(stepped[1], np.bool_)
        truncated = np.frombuffer(stepped[2], np.bool_)
        has_result = terminated | truncated
        if self._limit is not None:
            self._steps += 1
            truncated |= self._steps >= self._limit
        infos: dict[str, Any] = {}
        for index in self._ended.nonzero()[0].tolist():
            self._start(index, self._settings, None, infos)
            rewards[index] = terminated[index] = truncated[index] = False
        self._ended = terminated | truncated
        ended = self._ended.nonzero()[0].tolist()
        is_at_once = bool(ended) and self.autoreset_mode is AutoresetMode.SAME_STEP
        last = self._observe(self.num_envs) if is_at_once else {}
        for index in ended:
            info = self._result(index) if has_result[index] else {}
            if is_at_once:
                seen = {name: part[index] for name, part in last.items()}
                info = {"final_obs": seen, "final_info": info}
                self._start(index, self._settings, None, infos)
                self._ended[index] = False
            self._add_info(infos, info, index)
        return self._observe(self.num_envs), rewards, terminated, truncated, infos

    def render(self) -> Any:
        """A screen for each episode, or ``None`` without a render mode."""
        return tuple(map(self._draw, range(self.num_envs))) if self.render_mode else None

    def _spread(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed := plain(seed), int):
            seeds = range(seed, seed + self.num_envs)
            if env.TEST_SEEDS.start in seeds[1:]:
                message = f"the seeds {seeds[0]}-{seeds[-1]} reach into the test set, 666-685"
                warnings.warn(message, stacklevel=3)
            return seeds
        if len(seed) != self.num_envs:
            raise ValueError(f"there are {len(seed)} seeds for {self.num_envs} environments")
        return [None if one is None else whole(one) for one in seed]

    def _start(
        self, index: int, settings: _native.EpisodeSettings, seed: int | None, infos: dict[str, Any]
    ) -> None:
        if seed is None:
            level = env._draw_seed(self._randoms[index])
        else:
            self._randoms[index], _ = seeding.np_random(env._unsigned(seed))
            level = env._signed(seed)
        self._episodes.start(index, settings, level)
        self._steps[index] = 0
        self._add_info(infos, {"level_seed": level}, index)
