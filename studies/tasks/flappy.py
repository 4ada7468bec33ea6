"""Flappy Bird, seen as the places of three pipes. It needs flappy-bird-gymnasium."""

import gymnasium

import niwaki

task = niwaki.GymTask(
    lambda: gymnasium.make(
        "flappy_bird_gymnasium:FlappyBird-v0", use_lidar=False, disable_env_checker=True
    ),
    conditions=[f"Pipe{number}{edge}" for number in "123" for edge in ("X", "Top", "Bottom")]
    + ["Y", "Fall", "Tilt"],
    actions=["Glide", "Flap"],
    max_steps=2000,
)
