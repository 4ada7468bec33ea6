import copy
import json
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from niwaki import env as platformer
from niwaki.env import JUMP, PLAYER_FACTS, RIGHT, SPEED, PlatformerEnv

ID = "niwaki/Platformer-v0"
FLAT = "--------\n-M----F-\nXXXXXXXX\n"


def actions(seed, *shape):
    moves = [RIGHT, RIGHT + JUMP, RIGHT + SPEED, RIGHT + JUMP + SPEED, 1, 4]
    return np.random.default_rng(seed).choice(moves, shape)


def finish(env, moves):
    steps = []
    for move in moves:
        steps.append(env.step(move))
        if steps[-1][2] or steps[-1][3]:
            return steps
    raise AssertionError("the episode did not end")


def same(one, other):
    return data_equivalence(one, other, exact=True)


def python(*args):
    return subprocess.run([sys.executable, *args], capture_output=True, check=True).stdout


def test_it_passes_gymnasiums_checks_without_a_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(ID, render_mode="rgb_array").unwrapped)


def test_niwaki_imports_without_gymnasium():
    code = "import sys; sys.modules.update(gymnasium=None, numpy=None, ray=None); import niwaki"
    assert python("-c", f"{code}; print('fine')").strip() == b"fine"


@pytest.mark.parametrize(("seed", "difficulty"), [(1, 0), (2, 3), (-7, 5)])
def test_rewards_add_up_to_the_score_of_the_command(seed, difficulty):
    env = gymnasium.make(ID, difficulty=difficulty, type="Underground")
    assert env.reset(seed=seed)[1] == {"level_seed": seed}
    steps = finish(env, actions(1, 1500))
    level = f"--seed={seed} --difficulty={difficulty} --type=underground".split()
    played = python("-m", "niwaki", "play", "--keys", env.unwrapped.key_string, *level, "--json")
    result = steps[-1][4]
    assert result.items() <= json.loads(played).items()
    assert sum(step[1] for step in steps) == result["score"]
    assert all(step[0] in env.observation_space for step in steps)
    facts = dict(zip(PLAYER_FACTS, steps[-1][0]["player"], strict=True))
    for name in ["x", "time_left", "kills", "stomp_kills", "fire_kills", "shell_kills"]:
        assert facts[name] == np.float32(result[name])


def test_a_time_out_truncates_and_a_win_terminates():
    env = gymnasium.make(ID, level_file=FLAT, time_limit=3)
    for move, ending in [(0, (False, True, "timeout")), (RIGHT, (True, False, "won"))]:
        env.reset()
        *_, terminated, truncated, info = finish(env, [move] * 45)[-1]
        assert (terminated, truncated, info["outcome"]) == ending
        assert env.step(RIGHT)[1] == 0


def test_the_grids_show_the_level_around_the_player():
    level = "--------\n-M--g-F-\nXXXXXXXX\n"
    env = gymnasium.make(ID, level_file=level, terrain_zoom=2, mode="small")
    env.reset()
    seen = [env.step(0)[0] for _ in range(2)][-1]
    assert np.argwhere(seen["terrain"]).tolist() == [[12, column] for column in range(10, 18)]
    assert np.argwhere(seen["bodies"] == 2).tolist() == [[11, 14]]
    assert seen["player"][PLAYER_FACTS.index("mode")] == 0


def test_reset_options_hold_for_one_episode():
    env, other = gymnasium.make(ID), gymnasium.make(ID, type="castle", time_limit=5)
    usual = env.reset(seed=3)
    changed = env.reset(seed=3, options={"type": "castle", "time_limit": 5})
    assert same(changed, other.reset(seed=3))
    assert not same(changed, usual)
    assert same(env.reset(seed=3), usual)


def test_the_draw_of_a_seed_steps_over_the_test_set():
    class Loaded:
        def __init__(self, draw):
            self.integers = lambda end: draw % end

    drawn = [platformer._draw_seed(Loaded(draw)) for draw in [*range(700), -1]]
    assert drawn == [*range(666), *range(686, 720), 2**31 - 1]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_goes_on_as_the_original_does(clone):
    env = PlatformerEnv("rgb_array")
    env.reset(seed=4, options={"difficulty": 2})
    for move in actions(1, 40):
        env.step(move)
    twin = clone(env)
    assert same(twin.render(), env.render())
    assert same(finish(twin, actions(2, 1500)), finish(env, actions(2, 1500)))
    assert same(twin.reset(), env.reset())


def test_a_pickle_does_not_need_the_level_file(tmp_path):
    file = tmp_path / "flat.txt"
    file.write_bytes(b"\xef\xbb\xbf" + FLAT.replace("\n", " \r\n\r\n").encode())
    env, clean = gymnasium.make(ID, level_file=file), gymnasium.make(ID, level_file=FLAT)
    env.reset(seed=1), clean.reset(seed=1)
    saved = pickle.dumps(env)
    file.unlink()
    assert same(finish(pickle.loads(saved), [RIGHT] * 99), finish(clean, [RIGHT] * 99))


def test_it_renders_the_screen():
    env = gymnasium.make(ID, render_mode="rgb_array")
    env.reset(seed=1)
    first = env.render()
    env.step(RIGHT)
    assert (first.shape, first.dtype) == ((240, 320, 3), np.uint8)
    assert not same(first, env.render())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"difficulty": -1}, "`difficulty` is from 0 to 100, not -1"),
        ({"length": 3}, "`length` is from 24"),
        ({"time_limit": 0}, "`time_limit` is from 1"),
        ({"type": "sky"}, "overground, underground, castle"),
        ({"body_zoom": 3}, "`body_zoom` is from 0 to 2"),
        ({"dificulty": 1}, "no option `dificulty`"),
        ({"level_file": "nowhere.txt"}, "nowhere.txt"),
        ({"level_file": FLAT, "length": 50}, "`length` is for generated levels"),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        gymnasium.make(ID, **options)


def test_bad_actions_are_refused():
    env, envs = PlatformerEnv(), gymnasium.make_vec(ID, 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(), envs.reset()
    with pytest.raises(ValueError, match="0 to 31"):
        env.step(32)
    for moves in [[1], [1, 256], [-1, 0], [1.5, 0]]:
        with pytest.raises(ValueError, match="2 integers from 0 to 31"):
            envs.step(moves)


def test_the_vector_equals_single_environments_step_for_step():
    options = {"difficulty": 4, "time_limit": 6, "mode": "small", "render_mode": "rgb_array"}
    native = gymnasium.make_vec(ID, 5, **options)
    singles = gymnasium.make_vec(ID, 5, vectorization_mode="sync", **options)
    assert type(native).__name__ == "PlatformerVectorEnv"
    assert native.observation_space == singles.observation_space
    assert same(native.reset(seed=10), singles.reset(seed=10))
    endings = np.zeros(2)
    for tick, moves in enumerate(actions(1, 400, 5)):
        step = native.step(moves)
        assert same(step, singles.step(moves))
        endings += step[2].sum(), step[3].sum()
        if tick % 50 == 0:
            native = pickle.loads(pickle.dumps(native))
        if tick == 222:
            some = {"reset_mask": np.arange(5) % 2 == 0, "type": "castle"}
            seeds = [7, 8, None, 9, 1]
            again = native.reset(seed=seeds, options=some)
            assert same(again, singles.reset(seed=seeds, options=some))
    assert endings.all()
    assert same(native.render(), singles.render())


def test_seeds_that_count_up_into_the_test_set_give_a_warning():
    with pytest.warns(UserWarning, match="reach into the test set"):
        gymnasium.make_vec(ID, 2).reset(seed=665)


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
@pytest.mark.parametrize("limit", [5, 40])
def test_vector_options_give_what_gymnasium_gives(mode, limit):
    options = {"max_episode_steps": limit, "time_limit": 1, "positions": True, "difficulty": 4}
    ours = gymnasium.make_vec("niwaki/Platformer-v0", 2, autoreset_mode=mode, **options)
    makers = [lambda: gymnasium.make("niwaki/Platformer-v0", **options)] * 2
    theirs = gymnasium.vector.SyncVectorEnv(makers, autoreset_mode=mode)
    assert (ours.metadata["autoreset_mode"], ours.spec.max_episode_steps) == (mode, min(limit, 14))
    np.testing.assert_equal(ours.reset(seed=3), theirs.reset(seed=3))
    for _ in range(35):
        step = ours.step(np.array([2, 18]))
        expected = theirs.step(np.array([2, 18]))
        np.testing.assert_equal(step[:4], expected[:4])
        assert step[4].keys() == expected[4].keys()
        for mine, other in zip(
            step[4].get("final_obs", ()), expected[4].get("final_obs", ()), strict=True
        ):
            np.testing.assert_equal(mine, other)
        if mode.name == "DISABLED" and (ended := step[2] | step[3]).any():
            np.testing.assert_equal(
                *(it.reset(options={"reset_mask": ended}) for it in (ours, theirs))
            )


def test_the_spec_has_the_clocks_limit_and_positions_lie_in_the_grid():
    env = gymnasium.make(
        "niwaki/Platformer-v0", time_limit=3, difficulty=np.array([4]), positions=True
    )
    env.reset(seed=np.int8(5))
    steps = [env.step(np.array([2])) for _ in range(env.spec.max_episode_steps)]
    assert [step[3] for step in steps[-2:]] == [False, True]
    seen = next(step[0] for step in steps if step[0]["bodies"].any())
    offsets = (seen["positions"][:, 1:] - seen["player"][:2])[seen["positions"][:, 0] > 0] / 16
    for row, column in np.argwhere(seen["bodies"]):
        assert np.abs(offsets - (column - 11, row - 11)).max(axis=1).min() < 2
