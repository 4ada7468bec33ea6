"""MiniGrid's smallest DoorKey, seen as seven flags about the nearest cells. It needs minigrid."""

from typing import Any

import gymnasium
import numpy as np
import numpy.typing as npt
from minigrid.core.constants import OBJECT_TO_IDX, STATE_TO_IDX

import niwaki

FLAGS = ["WallAhead", "KeyAhead", "ShutDoorAhead", "HasKey", "WayLeft", "WayRight", "WallRight"]
THINGS = {number: name for name, number in OBJECT_TO_IDX.items()}


class Flags(gymnasium.ObservationWrapper):
    """The agent stands in the middle of its view's last row. Its own cell shows what it carries."""

    def __init__(self) -> None:
        super().__init__(gymnasium.make("MiniGrid-DoorKey-5x5-v0", max_steps=60))
        self.observation_space = gymnasium.spaces.MultiBinary(len(FLAGS))

    def observation(self, seen: dict[str, Any]) -> npt.NDArray[np.int8]:
        cells = seen["image"]
        left, carried, right = (THINGS[cell[0]] for cell in cells[2:5, -1])
        ahead, is_open = THINGS[cells[3, -2, 0]], cells[3, -2, 2] == STATE_TO_IDX["open"]
        flags = {
            "WallAhead": ahead == "wall",
            "KeyAhead": ahead == "key",
            "ShutDoorAhead": ahead == "door" and not is_open,
            "HasKey": carried == "key",
            "WayLeft": left in ("door", "goal"),
            "WayRight": right in ("door", "goal"),
            "WallRight": right == "wall",
        }
        return np.array([flags[name] for name in FLAGS], np.int8)


task = niwaki.GymTask(
    Flags,
    conditions=FLAGS,
    actions=["Left", "Right", "Forward", "PickUp", "Drop", "Toggle", "Done"],
)
