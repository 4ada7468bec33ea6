"""How well `imitate` does, beside scikit-learn's decision tree with the same examples and as many numbers.

It needs `gymnasium[box2d]`, scikit-learn, pandas and Node. The first row also needs
stable-baselines3, and the lander.zip that time_to_score.py saves.
"""

import re
import runpy
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pandas
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from time_to_score import Player, play

import niwaki

ROOT = Path(__file__).parents[2]
SEEDS = (1, 2, 3)
FRESH_SEEDS = range(2001, 2201)
TRAINING = {"first_seed": 3001, "test_seeds": "1001-1005", "test_every": 0}


def count_numbers(tree: niwaki.Tree) -> int:
    """The numbers that are written in a tree. A condition without one counts as one too."""
    text = str(tree)
    return max(len(re.findall(r"(?<![\w.])\d[\d.e-]*", text)), len(tree.blocks) - 1)


def compare(make_env: Callable[[], Any], task: niwaki.GymTask, teacher: Player, steps: int) -> None:
    """Prints the scores of a teacher that can be asked, and of its two imitators."""
    env = make_env()
    print(f"    teacher: {mean_score(env, teacher):.4g}")
    for seed in SEEDS:
        examples: list[tuple[Any, Any]] = []

        def logged(seen: Any, *, examples: list[tuple[Any, Any]] = examples) -> Any:
            examples.append((np.array(seen), teacher(seen)))
            return examples[-1][1]

        with tempfile.TemporaryDirectory() as folder:
            keys = TRAINING | {"first_seed": 10_000 * seed}
            tree = task.imitate(logged, folder, total_steps=steps, seed=seed, **keys).pruned_tree
        rival = decision_tree(examples, count_numbers(tree))
        print(
            f"    seed {seed}: {task.score(tree, FRESH_SEEDS).mean:.4g} in "
            f"{len(str(tree).splitlines())} lines and {count_numbers(tree)} numbers; "
            f"scikit-learn {mean_score(env, rival):.4g}",
            flush=True,
        )


def mean_score(env: Any, player: Player) -> float:
    """On the fresh seeds."""
    return float(np.mean([play(env, player, seed)[0] for seed in FRESH_SEEDS]))


def decision_tree(examples: list[tuple[Any, Any]], numbers: int) -> Player:
    """A split has one number, and a leaf as many as a continuous action."""
    states, actions = (np.array(it) for it in zip(*examples, strict=True))
    if actions.ndim == 1:
        model = DecisionTreeClassifier(max_leaf_nodes=numbers + 1, random_state=1)
    else:
        leaves = max(2, (numbers + 1) // (actions.shape[1] + 1))
        model = DecisionTreeRegressor(max_leaf_nodes=leaves, random_state=1)
    fitted = model.fit(states, actions).tree_

    def choose(seen: Any) -> Any:
        value = fitted.predict(np.array([seen], np.float32))[0]
        return model.classes_[value.argmax()] if actions.ndim == 1 else value.ravel()

    return choose


def network() -> None:
    """A PPO network on the lander."""
    from stable_baselines3 import PPO

    model, name = PPO.load("lander.zip"), "LunarLander-v3"
    compare(
        lambda: gymnasium.make(name),
        niwaki.GymTask(name, processes=1),
        lambda seen: int(model.predict(seen, deterministic=True)[0]),
        50_000,
    )


def heuristic() -> None:
    """Gymnasium's own controller for the continuous lander."""
    from gymnasium.envs.box2d import lunar_lander

    name = "LunarLanderContinuous-v3"
    env = gymnasium.make(name)
    task = niwaki.GymTask(name, processes=1)
    compare(lambda: env, task, lambda seen: lunar_lander.heuristic(env, seen), 200_000)


def table() -> None:
    """An optimal table for Taxi, by value iteration."""
    names = runpy.run_path(str(ROOT / "studies/tasks/taxi.py"))
    env = names["Decoded"]()
    moves = [[it[0] for it in actions.values()] for actions in env.unwrapped.P.values()]
    _, following, rewards, ends = np.moveaxis(np.array(moves), 2, 0)
    values = np.zeros_like(rewards)
    for _ in range(50):
        values = rewards + (1 - ends) * values.max(1)[following.astype(int)]
    is_on_the_way = [len(set(list(env.unwrapped.decode(it))[2:])) == 2 for it in range(len(values))]
    best = {
        tuple(env.observation(state)): int(values[state].argmax())
        for state in np.flatnonzero(is_on_the_way)
    }
    compare(lambda: env, names["task"], lambda seen: best[tuple(seen)], 100_000)


def recording() -> None:
    """50 episodes of the squad example's hand-written tree, with a tenth of the actions changed."""
    teacher = ROOT / "examples/squad/hand-written.bt"
    game = {"game": f"run:node '{ROOT / 'examples/squad/game.js'}'", "opponent": teacher}

    def recorded(tree: Any, seeds: range) -> pandas.DataFrame:
        with tempfile.TemporaryDirectory() as folder:
            return pandas.read_csv(niwaki.record(tree, Path(folder, "play.csv"), seeds, **game))

    def states(frame: pandas.DataFrame) -> pandas.DataFrame:
        return pandas.get_dummies(frame.filter(regex="^[A-Z]"))

    fresh, size = recorded(teacher, FRESH_SEEDS), niwaki.Tree.load(teacher, game=game["game"]).size
    actions = ["Wait", "Advance", "Retreat", "GoToFlag", "TakeCover", "Shoot", "Reload"]
    for seed in SEEDS:
        frame, random = (
            recorded(teacher, range(50 * seed, 50 * seed + 50)),
            np.random.default_rng(seed),
        )
        is_changed = random.random(len(frame)) < 0.1
        frame.loc[is_changed, "action"] = random.choice(actions, is_changed.sum())
        with tempfile.TemporaryDirectory() as folder:
            tree = niwaki.imitate(frame, folder, improve=False, **game, **TRAINING).pruned_tree
        rival = DecisionTreeClassifier(max_leaf_nodes=count_numbers(tree) + 1, random_state=1)
        guesses = rival.fit(states(frame), frame.action).predict(states(fresh))
        print(
            f"    seed {seed}: {agreement(fresh, recorded(tree, FRESH_SEEDS)):.1%} at size "
            f"{tree.size} of {size}; scikit-learn {np.mean(guesses == fresh.action):.1%}"
        )


def agreement(one: pandas.DataFrame, other: pandas.DataFrame) -> float:
    """Two trees' plays of the same seeds. They see the same states until they first act differently."""
    same = compared = 0
    for (_, ours), (_, theirs) in zip(
        one.groupby("episode"), other.groupby("episode"), strict=True
    ):
        matches = [a == b for a, b in zip(ours.action, theirs.action, strict=False)]
        length = len(matches) if all(matches) else matches.index(False)
        same, compared = same + length, compared + length + (not all(matches))
    return same / compared


if __name__ == "__main__":
    for row in (network, heuristic, table, recording):
        if row.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(f"  {row.__name__}")
            row()
