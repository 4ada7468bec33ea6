"""A PettingZoo environment as a Gymnasium one, in which each step is one agent's turn."""

from __future__ import annotations

import contextlib
import importlib
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

from gymnasium import spaces

from niwaki.addresses import split_options
from niwaki.masks import KEY, METHOD
from niwaki.task_episodes import Teams

PACKAGES = ["pettingzoo.classic", "pettingzoo.butterfly", "pettingzoo.sisl", "mpe2", "pettingzoo"]


def make_by_id(address: str) -> Any:
    """The environment of an id in PettingZoo's registry, or of a module such as `tictactoe_v3`."""
    import pettingzoo

    name, options = split_options(address)
    if name.startswith(("mpe", "simple")):
        # Importing it registers its environments.
        with contextlib.suppress(ImportError):
            importlib.import_module("mpe2")
    wanted = re.sub(r"_v(\d+)$", r"-v\1", name)
    for known in getattr(pettingzoo, "aec_registry", ()):
        if any(f"/{it}".endswith(f"/{wanted}") for it in (known, known.rpartition("-v")[0])):
            return pettingzoo.make("aec", known, **options)
    name = name.replace("/", ".").replace("-", "_").removeprefix("mpe.")
    for module in [*(f"{package}.{name}" for package in PACKAGES), name]:
        try:
            found = importlib.import_module(module)
        except ImportError as error:
            # Anything else is a package that the environment needs.
            if not f"{module}.".startswith(f"{error.name}."):
                raise
        else:
            if make := getattr(found, "env", None) or getattr(found, "parallel_env", None):
                return make(**options)
    raise ValueError(
        f"there is no environment `{name}`; name it as `tictactoe_v3` or `classic/tictactoe-v3`"
    )


class Turns:
    """Its reward is that of side 0, and the seed decides which team that is."""

    _last: tuple[Any, Any]

    def __init__(self, make_env: Callable[[], Any]) -> None:
        self._env = env = make_env()
        self._is_parallel = not hasattr(env, "agent_iter")
        self.teams: Teams | None = None
        """Without them, all agents are one team."""
        self._begin(0)
        agents = list(getattr(env, "possible_agents", None) or env.agents)
        self.agents = [str(it) for it in agents]
        self.action_space = _common_space(env.action_space, agents, "action")
        seen = _common_space(env.observation_space, agents, "observation")
        self.observation_space = _without_mask(seen, self._last[0])
        self.metadata = getattr(env, "metadata", None) or {}
        self.unwrapped = getattr(env, "unwrapped", env)
        name = self.metadata.get("name", type(self.unwrapped).__name__)
        self.spec = SimpleNamespace(id=str(name))
        if not self._is_parallel and hasattr(env, METHOD):
            setattr(self, METHOD, getattr(env, METHOD))

    @property
    def turn(self) -> tuple[str, int]:
        """The agent who acts next, and its side."""
        name = str(self._agent)
        if len(self._seats) == 2 and not any(name in it for it in self._seats):
            raise ValueError(f"the agent {name!r} is on neither side")
        return name, int(len(self._seats) == 2 and name in self._seats[1])

    def reset(self, *, seed: int) -> tuple[Any, Any]:
        self._seats = (self.teams or [self.agents])[:: -1 if seed % 2 else 1]
        self.totals: dict[str, float] = defaultdict(float)
        """Each agent's rewards so far."""
        self._begin(seed)
        return self._last

    def step(self, action: Any) -> tuple[Any, ...]:
        rewards = self._take_round(action) if self._is_parallel else self._take_turn(action)
        rewards = {str(agent): float(reward) for agent, reward in rewards.items()}
        for name, reward in rewards.items():
            self.totals[name] += reward
        if len(self._seats) == 1:
            reward = sum(rewards.values()) / len(self._seats[0])
        else:
            own, other = (
                sum(rewards.get(it, 0) for it in side) / len(side) for side in self._seats
            )
            reward = (own - other) / 2
        is_over = self._agent is None
        self._last = self._last if is_over else self._view()
        seen, info = self._last
        return seen, reward, is_over and not self._is_cut, is_over and self._is_cut, info

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()

    def _begin(self, seed: int) -> None:
        shown, self._is_cut = self._env.reset(seed=seed), False
        if self._is_parallel:
            self._seen, self._infos = shown if isinstance(shown, tuple) else (shown, {})
            self._waiting, self._chosen = list(self._env.agents), dict[Any, Any]()
        self._agent = self._waiting[0] if self._is_parallel else self._env.agent_selection
        self._last = self._view()

    def _view(self) -> tuple[Any, Any]:
        if self._is_parallel:
            return self._seen[self._agent], self._infos.get(self._agent, {})
        return self._env.observe(self._agent), self._env.infos[self._agent]

    def _take_round(self, action: Any) -> Mapping[Any, Any]:
        """The environment takes its step once every agent has chosen."""
        rewards = {}
        self._chosen[self._waiting.pop(0)] = action
        if not self._waiting:
            self._seen, rewards, ended, cut, self._infos = self._env.step(self._chosen)
            self._waiting = [it for it in self._env.agents if not (ended.get(it) or cut.get(it))]
            self._chosen, self._is_cut = {}, any(cut.values())
        self._agent = self._waiting[0] if self._waiting else None
        return rewards

    def _take_turn(self, action: Any) -> Mapping[Any, Any]:
        """Agents that have ended are passed over."""
        env = self._env
        env.step(action)
        rewards, self._is_cut = dict(env.rewards), any(env.truncations.values())
        while env.agents and any(
            it[env.agent_selection] for it in (env.terminations, env.truncations)
        ):
            env.step(None)
        self._agent = env.agent_selection if env.agents else None
        return rewards


def _common_space(space_of: Callable[[Any], Any], agents: list[Any], kind: str) -> Any:
    first = space_of(agents[0])
    for other in agents[1:]:
        if space_of(other) != first:
            raise ValueError(
                f"its agents differ in their spaces, and so cannot run one tree: {agents[0]} has the {kind} "
                f"space {first}, and {other} has {space_of(other)}. A wrapper can pad them to one size"
            )
    return first


def _without_mask(space: Any, observation: Any) -> Any:
    """The space of an observation's numbers, also if it declares only the part beside the mask."""
    if isinstance(space, spaces.Dict):
        return spaces.Dict({key: part for key, part in space.items() if key != KEY})
    if isinstance(observation, Mapping) and len(keys := set(observation) - {KEY}) == 1:
        return spaces.Dict({keys.pop(): space})
    return space
