"""Taxi, with its one state number taken apart into five measures."""

import gymnasium
import numpy as np
import numpy.typing as npt

import niwaki


class Decoded(gymnasium.ObservationWrapper):
    """The taxi's place, the way to where it should go next, and whether it has the passenger."""

    def __init__(self) -> None:
        super().__init__(gymnasium.make("Taxi-v4"))
        self.observation_space = gymnasium.spaces.MultiDiscrete(
            [5, 5, 9, 9, 2], start=[0, 0, -4, -4, 0]
        )

    def observation(self, state: int) -> npt.NDArray[np.int64]:
        taxi = self.unwrapped
        row, column, passenger, destination = taxi.decode(state)
        is_aboard = passenger == len(taxi.locs)
        goal_row, goal_column = taxi.locs[destination if is_aboard else passenger]
        return np.array([row, column, goal_row - row, goal_column - column, is_aboard])


task = niwaki.GymTask(
    Decoded,
    conditions=["Row", "Column", "GoalDown", "GoalRight", "Carrying"],
    actions=["South", "North", "East", "West", "PickUp", "DropOff"],
)
