"""Asks trained models for their actions, as their own libraries would."""

from __future__ import annotations

import importlib
import inspect
import json
import pickle
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from niwaki._native import NiwakiError
from niwaki.masks import KEY, find_mask

# For the module of a saved policy, a class that can load its model.
_ALGORITHMS = {
    "stable_baselines3.common.policies": "stable_baselines3.PPO",
    "stable_baselines3.dqn.policies": "stable_baselines3.DQN",
    "stable_baselines3.sac.policies": "stable_baselines3.SAC",
    "stable_baselines3.td3.policies": "stable_baselines3.TD3",
    "sb3_contrib.ars.policies": "sb3_contrib.ARS",
    "sb3_contrib.common.maskable.policies": "sb3_contrib.MaskablePPO",
    "sb3_contrib.common.recurrent.policies": "sb3_contrib.RecurrentPPO",
    "sb3_contrib.crossq.policies": "sb3_contrib.CrossQ",
    "sb3_contrib.qrdqn.policies": "sb3_contrib.QRDQN",
    "sb3_contrib.tqc.policies": "sb3_contrib.TQC",
}


def is_agent(model: Any) -> bool:
    """Whether its `predict` is like that of Stable-Baselines3, and not like scikit-learn's."""
    return hasattr(model, "predict") and not hasattr(model, "fit")


class Agent:
    """A model with Stable-Baselines3's `predict`. It gets its memory, its mask and its normalisation."""

    def __init__(self, model: Any) -> None:
        self._model = model
        parameters = inspect.signature(model.predict).parameters
        is_open = any(it.kind is it.VAR_KEYWORD for it in parameters.values())
        self._keywords = {*parameters, *["deterministic", "state", "episode_start"] * is_open}
        self._normaliser = getattr(model, "get_vec_normalize_env", lambda: None)()
        self._states: dict[Any, Any] = {}

    def choose(self, observation: Any, info: Any, player: Any, is_first: bool) -> Any:
        """The action of one `player`, which has a memory of its own."""
        import numpy as np

        mask = find_mask(observation, info)
        offered = {
            "deterministic": True,
            "state": None if is_first else self._states.get(player),
            "episode_start": np.array([is_first]),
            "action_masks": np.concatenate(mask) if isinstance(mask, tuple) else mask,
        }
        observation = self._as_trained(observation)
        if self._normaliser is not None:
            observation = self._normaliser.normalize_obs(observation)
        keywords = {key: it for key, it in offered.items() if key in self._keywords}
        action, self._states[player] = self._model.predict(observation, **keywords)
        return action

    def _as_trained(self, observation: Any) -> Any:
        """A model whose space is no Dict was trained on the part beside the mask."""
        space = getattr(self._model, "observation_space", None)
        if space is None or isinstance(space, Mapping) or not isinstance(observation, Mapping):
            return observation
        parts = [part for key, part in observation.items() if key != KEY]
        return parts[0] if len(parts) == 1 else observation


def classify(model: Any, measures: Mapping[str, Any], observation: Any = None) -> Any:
    """What a scikit-learn model predicts: from the measures that it names, or else from the observation."""
    import numpy as np

    if (names := getattr(model, "feature_names_in_", None)) is not None:
        import pandas

        by_key = {_key(name): value for name, value in measures.items()}
        if missing := [it for it in names if _key(it) not in by_key]:
            raise ValueError(
                f"the teacher was fitted to {', '.join(missing)}, and the measures are {', '.join(measures)}"
            )
        rows: Any = pandas.DataFrame([[by_key[_key(it)] for it in names]], columns=names)
    else:
        numbers = [*measures.values()]
        if observation is not None and not isinstance(observation, Mapping):
            own = np.hstack(
                [
                    np.ravel(it)
                    for it in (observation if isinstance(observation, tuple) else [observation])
                ]
            )
            numbers = (
                own.tolist() if getattr(model, "n_features_in_", own.size) == own.size else numbers
            )
        rows = np.array([numbers])
    answer = model.predict(rows)[0]
    return str(answer) if isinstance(answer, str) else answer


def _key(name: Any) -> str:
    return "".join(filter(str.isalnum, str(name).lower()))


def load_model(path: Path) -> Any:
    """The model that Stable-Baselines3 has saved in a `.zip`, with the normalisation saved beside it."""
    try:
        with zipfile.ZipFile(path) as archive:
            data = json.loads(archive.read("data"))
        package, _, name = _ALGORITHMS[data["policy_class"]["__module__"]].partition(".")
    except OSError as cause:
        raise NiwakiError(f"cannot read {path}: {cause.strerror}") from None
    except (KeyError, ValueError, zipfile.BadZipFile):
        raise NiwakiError(
            f"{path} is no model with one of Stable-Baselines3's own policies; load it as `teacher` in a Python file"
        ) from None
    try:
        algorithm = getattr(importlib.import_module(package), name)
    except ImportError:
        raise NiwakiError(f"{path} needs `pip install {package.replace('_', '-')}`") from None
    model = algorithm.load(path, device="cpu")
    model._vec_normalize_env = _normaliser_beside(path)
    return model


def _normaliser_beside(path: Path) -> Any:
    """Tutorials save it as `vec_normalize.pkl`, the RL Zoo in a folder, and checkpoints with their name."""

    def is_normaliser(file: Path) -> bool:
        return _key(file.stem).replace("vecnormalize", "", 1) in (
            "",
            _key(path.stem),
        ) and "vecnormalize" in _key(file.stem)

    files = [*path.with_suffix("").glob("*.pkl"), *path.parent.glob("*.pkl")]
    found = sorted(filter(is_normaliser, files), key=lambda it: -len(str(it)))
    return pickle.loads(found[0].read_bytes()) if found else None
