"""Cliff walking, whose episodes need a limit, since a bad tree never reaches the goal."""

import niwaki

task = niwaki.GymTask("CliffWalking-v1", max_steps=100)
