"""A PettingZoo environment as a game that is a program: `PettingZooTask` starts it."""

from __future__ import annotations

import copy
import importlib
import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces as gym_spaces

from niwaki import spaces
from niwaki.addresses import split_options
from niwaki.masks import KEY, FirstAllowed, find_mask
from niwaki.serve import Fields, serve
from niwaki.task_code import Element, Numbers
from niwaki.task_derived import SAMPLED_EPISODES, STEPS_A_SAMPLE, actions_of, condition_of
from niwaki.task_leaves import Threshold, Whole

PACKAGES = ["pettingzoo.classic", "pettingzoo.butterfly", "pettingzoo.sisl", "mpe2", "pettingzoo"]
IDLE = "Idle"
SLOTS = 8


def make_by_id(address: str) -> Any:
    """The environment of a module, named as `tictactoe_v3`, `classic/tictactoe-v3` or in full."""
    name, options = split_options(address)
    name = name.replace("/", ".").replace("-", "_")
    for module in [*(f"{package}.{name}" for package in PACKAGES), name]:
        try:
            found = importlib.import_module(module)
        except ImportError as error:
            # Anything else is a package that the environment needs.
            if not f"{module}.".startswith(f"{error.name}."):
                raise
        else:
            return (getattr(found, "env", None) or found.parallel_env)(**options)
    raise ValueError(f"there is no environment `{name}`; name its module, as `tictactoe_v3`")


def turn_based(env: Any) -> Any:
    """The environment with its agents taking turns."""
    from pettingzoo.utils import parallel_to_aec

    return env if hasattr(env, "agent_iter") else parallel_to_aec(env)


def step(env: Any, action: Any) -> dict[Any, float]:
    """Takes one agent's action, passes over those that have ended, and returns the rewards."""
    env.step(action)
    rewards = dict(env.rewards)
    while env.agents and any(it[env.agent_selection] for it in (env.terminations, env.truncations)):
        env.step(None)
    return rewards


class Layout:
    """An environment's measures, actions and teams, found by random play."""

    def __init__(self, env: Any) -> None:
        agents = list(env.possible_agents)
        seen, self.space = env.observation_space(agents[0]), env.action_space(agents[0])
        if any(
            (env.observation_space(it), env.action_space(it)) != (seen, self.space) for it in agents
        ):
            raise ValueError("its agents differ in their spaces, and so cannot run one tree")
        if isinstance(seen, gym_spaces.Dict):
            seen = gym_spaces.Dict({key: part for key, part in seen.items() if key != KEY})
        self.flatten, numbers = (
            spaces.Flatten(seen),
            spaces.numbers(seen, "Obs", spaces.MAX_MEASURES),
        )
        observations, rewards = self._play_at_random(env, agents)
        self.measures = {
            number.name: _declared(
                condition_of(Element(self.flatten, index), number, observations[:, index])
            )
            for index, number in enumerate(numbers)
        }
        self.actions = actions_of(self.space, None, [])
        self.teams = _teams(agents, rewards)
        self.name = str(env.metadata.get("name", type(env.unwrapped).__name__))

    def _play_at_random(self, env: Any, agents: list[Any]) -> tuple[Any, Any]:
        """The observations, and each episode's total reward for each agent."""
        space, observations, totals = copy.deepcopy(self.space), [], []
        space.seed(0)
        for seed in range(SAMPLED_EPISODES):
            env.reset(seed=seed)
            totals.append(np.zeros(len(agents)))
            for _ in zip(range(STEPS_A_SAMPLE), env.agent_iter(), strict=False):
                observation, *_, info = env.last()
                observations.append(self.flatten(observation))
                mask = find_mask(observation, info)
                rewards = step(env, space.sample(None if mask is None else np.int8(mask)))
                totals[-1] += [rewards.get(agent, 0) for agent in agents]
        return np.array(observations, dtype=float), np.array(totals)

    def greeting(self) -> Fields:
        """The game's first message."""
        actions: Fields = {IDLE: {}}
        for name, action in self.actions.items():
            parameters = action.parameters if isinstance(action, Numbers) else ()
            actions[name] = {it[0]: {"whole": it[1:3]} if it[3] else it[1:3] for it in parameters}
        leaves = {"measures": self.measures, "actions": actions, "idle": IDLE}
        return {"name": self.name, "sides": len(self.teams), "slots": SLOTS} | leaves

    def read(self, observation: Any) -> Fields:
        """The measures in an observation."""
        return dict(zip(self.measures, self.flatten(observation), strict=True))

    def value(self, message: Fields, observation: Any, info: Any) -> Any:
        """What `env.step` is given for a message, or None if a mask forbids that."""
        action = self.actions.get(message["action"], next(iter(self.actions.values())))
        if isinstance(action, Numbers):
            given = message.get("numbers")
            return action.make(
                [given[it[0]] for it in action.parameters] if given else action.rest()
            )
        if message["action"] == IDLE:
            return FirstAllowed(action)(observation, info)
        mask = find_mask(observation, info)
        return action if mask is None or mask[action - self.space.start] else None


def _declared(condition: Any) -> Any:
    if isinstance(condition, Whole):
        return {"whole": [condition.low, condition.high]}
    return [condition.low, condition.high] if isinstance(condition, Threshold) else "bool"


def _teams(agents: list[Any], totals: Any) -> list[list[Any]]:
    """One team, unless the rewards of some agents are the opposite of the first one's."""
    products = totals.T @ totals
    if not (np.any(totals > 0) and np.any(totals < 0)) or np.all(products >= 0):
        return [agents]
    is_ally = products[0] >= 0
    if np.any((products < 0) & (is_ally[:, None] == is_ally)):
        raise ValueError("its rewards show more than two sides")
    return [
        [it for it, ally in zip(agents, is_ally, strict=True) if ally == side] for side in (1, 0)
    ]


class Episode:
    """One episode. In a game of two sides, the seed decides which team is side 0."""

    def __init__(
        self, layout: Layout, spare: list[Any], make: Callable[[], Any], seed: int
    ) -> None:
        self.layout, self.spare = layout, spare
        self.env = spare.pop() if spare else turn_based(make())
        self.env.reset(seed=seed)
        self.teams = layout.teams[:: -1 if seed % 2 else 1]
        self.is_over = False

    def observe(self) -> Fields:
        if self.is_over:
            return {}
        agent = self.env.agent_selection
        self.observation, self.info = self.env.observe(agent), self.env.infos[agent]
        side = int(agent not in self.teams[0])
        return {"agent": str(agent), "side": side, "measures": self.layout.read(self.observation)}

    def act(self, message: Fields) -> Fields:
        action = self.layout.value(message, self.observation, self.info)
        if action is None:
            return {"status": "failure"}
        rewards = step(self.env, action)
        means = [sum(rewards.get(it, 0) for it in team) / len(team) for team in self.teams]
        self.is_over = not self.env.agents
        if self.is_over:
            self.spare.append(self.env)
        reward = means[0] if len(means) == 1 else (means[0] - means[1]) / 2
        return {"reward": float(reward), "done": self.is_over}

    def picture(self) -> str | None:
        return self.env.render() if getattr(self.env, "render_mode", None) == "ansi" else None


def main(file: str, *import_path: str) -> None:
    """`file` has the pickled function that makes the environment."""
    sys.path[:] = import_path
    make = pickle.loads(Path(file).read_bytes())
    spare = [turn_based(make())]
    layout = Layout(spare[0])
    serve(layout.greeting(), partial(Episode, layout, spare, make))


if __name__ == "__main__":
    main(*sys.argv[1:])
