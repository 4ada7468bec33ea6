"""The names that earlier releases gave to derived leaves. Stored trees and runs still use them."""

from niwaki import known_names

_KNOWN = {
    "Acrobot",
    "BipedalWalker",
    "BipedalWalkerHardcore",
    "Blackjack",
    "CartPole",
    "CliffWalking",
    "FrozenLake",
    "FrozenLake8x8",
    "InvertedPendulum",
    "LunarLander",
    "LunarLanderContinuous",
    "MountainCar",
    "MountainCarContinuous",
    "Pendulum",
    "Taxi",
}

# The lander's legs were named the wrong way round.
_RENAMED = {"RightContact": "LeftLeg", "LeftContact": "RightLeg"}


def earlier_names(name: str, is_discrete: bool) -> tuple[list[str], list[str]]:
    """What `known_names.find` gave for an id."""
    if name.rpartition("-v")[0] not in _KNOWN:
        return [], []
    measures, actions = known_names.find(name, is_discrete)
    return [_RENAMED.get(it, it) for it in measures], actions
