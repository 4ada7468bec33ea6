"""A trained model teaches as well as it plays in its own loop."""

from types import SimpleNamespace

import gymnasium
import numpy as np
import pandas
import pytest
from sklearn.tree import DecisionTreeClassifier

from niwaki import GymTask, NiwakiError

SCALE = np.array([1, 1, 0.01, 1])


class Recurrent:
    """Balances the pole from the angle, and the angle that it remembers."""

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        assert deterministic and episode_start[0] == (state is None)
        angle = observation[2]
        return np.array(int(angle + 15 * (angle - (angle if state is None else state)) > 0)), angle


class Normalised:
    def get_vec_normalize_env(self):
        return SimpleNamespace(normalize_obs=lambda it: it / SCALE)

    def predict(self, observation, deterministic=False):
        return int(0.01 * observation[2] + 0.3 * observation[3] > 0), None


def classifier(names=None, labels=(0, 1)):
    rows = np.random.default_rng(1).normal(size=(3000, 4)) * [1, 1, 0.03, 0.2]
    chosen = np.take(labels, (rows[:, 2] + 0.3 * rows[:, 3] > 0).astype(int))
    rows = rows if names is None else pandas.DataFrame(rows[:, :1:-1], columns=names)
    return DecisionTreeClassifier(random_state=1).fit(rows, chosen)


@pytest.mark.parametrize(
    "make",
    [
        Recurrent,
        Normalised,
        classifier,
        lambda: classifier(["spin", "angle"], ["PushLeft", "PushRight"]),
    ],
)
def test_a_model_balances_the_pole(make, tmp_path):
    task = GymTask("CartPole-v1", max_steps=150, processes=1)
    assert task.imitate(make(), tmp_path, improve=False, total_steps=1500).teacher_score == 150


def test_a_model_gets_the_mask(tmp_path):
    class Maskable:
        def predict(self, observation, deterministic=False, action_masks=None):
            chosen.append(np.flatnonzero(action_masks)[0])
            return chosen[-1], None

    chosen = []
    task = GymTask(lambda: gymnasium.make("Taxi-v4"), max_steps=20, processes=1)
    assert task.imitate(Maskable(), tmp_path, improve=False, total_steps=1000).teacher_score == -20
    assert len(set(chosen)) > 1


def test_a_zip_that_holds_no_model_is_refused(tmp_path):
    (tmp_path / "notes.zip").write_text("no archive")
    with pytest.raises(NiwakiError, match="no model"):
        GymTask("CartPole-v1").imitate(tmp_path / "notes.zip", tmp_path / "run")
