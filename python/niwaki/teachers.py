"""What `imitate` learns from: functions, models, trees and recordings."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from niwaki._native import NiwakiError, Tree
from niwaki.models import Agent, classify, is_agent, load_model
from niwaki.policy import Policy
from niwaki.task_code import Numbers, function
from niwaki.task_leaves import Action

Choice = tuple[str, list[float]]
"""An action's name, and its numbers."""


def load(name: str) -> Any:
    """The model in a `.zip`, or the teacher of `FILE.py`, which defines `teacher`, or of `FILE.py:NAME`."""
    from niwaki.games import run_file

    if name.lower().endswith(".zip"):
        return load_model(Path(name))
    file, variable, names = run_file(name, "teacher")
    if variable not in names:
        raise NiwakiError(f"{file} does not define `{variable}`; FILE.py:NAME takes another name")
    try:
        return _checked(names[variable])
    except TypeError as cause:
        raise NiwakiError(f"{file}: {cause}") from None


def _checked(teacher: Any) -> Any:
    if not (callable(teacher) or hasattr(teacher, "predict")):
        raise TypeError(
            "a teacher is a function, a model with `predict`, a tree, a data frame or a file, "
            f"and not a {type(teacher).__name__}"
        )
    return teacher


@contextmanager
def source_of(teacher: Any) -> Iterator[Any]:
    """A function, or the path or the text of a tree, or the paths of a recording."""
    if isinstance(teacher, Tree | Policy):
        yield f"{teacher}\n"
    elif isinstance(teacher, str | os.PathLike):
        name = os.fspath(teacher)
        is_python = any(
            it.lower().endswith((".py", ".zip")) for it in (name, name.rpartition(":")[0])
        )
        yield load(name) if is_python else name + "\n" * ("{" in name)
    elif isinstance(teacher, list | tuple | Iterator) or _is_frame(teacher):
        parts = [teacher] if _is_frame(teacher) else list(teacher)
        with tempfile.TemporaryDirectory() as folder:
            yield [
                _as_path(part, Path(folder, f"data frame {number}.csv"))
                for number, part in enumerate(parts, 1)
            ]
    else:
        yield _checked(teacher)


def _is_frame(table: Any) -> bool:
    return hasattr(table, "to_csv") or hasattr(table, "write_csv")


def _as_path(table: Any, path: Path) -> Path:
    """A file's own path, or `path`, to which a data frame is written."""
    if hasattr(table, "to_csv"):
        # An index with a name, such as `episode`, is a column too.
        names = [it for it in table.index.names if it is not None and it not in table.columns]
        (table.reset_index(names) if names else table).to_csv(path, index=False)
    elif hasattr(table, "write_csv"):
        table.write_csv(path)
    elif isinstance(table, str | os.PathLike):
        return Path(table)
    else:
        raise TypeError(f"a recording is files or data frames, and not a {type(table).__name__}")
    return path


class MeasureTeacher:
    """Asks a function about a program's measures. It answers with a name, or as a message does."""

    def __init__(self, teacher: Any, actions: Sequence[tuple[str, list[str]]]) -> None:
        self._teacher, self._parameters = teacher, dict(actions)

    def __call__(self, measures: Mapping[str, Any], *_: Any) -> Choice:
        is_model = hasattr(self._teacher, "predict")
        answer = classify(self._teacher, measures) if is_model else self._teacher(measures)
        message = answer if isinstance(answer, Mapping) else {"action": answer}
        name, numbers = message.get("action"), message.get("numbers", ())
        if not isinstance(name, str) or name not in self._parameters:
            raise ValueError(
                f"the teacher chose {answer!r}, and the actions are {', '.join(self._parameters)}"
            )
        wanted = self._parameters[name]
        if isinstance(numbers, Mapping):
            numbers = [numbers[key] for key in wanted if key in numbers]
        if len(numbers) != len(wanted):
            raise ValueError(
                f'the teacher chose {answer!r}, but {name} takes the "numbers" {wanted}'
            )
        return name, _finite(numbers, answer)


class EnvTeacher:
    """Asks a function or a model about each observation of a `GymTask`."""

    def __init__(self, teacher: Any, task: Any) -> None:
        leaves = task._game.leaves
        self._actions = {it.name: it.source for it in leaves.all if it.kind == "action"}
        self._teacher = teacher
        self._function, self._takes_info = function(teacher)
        self._agent = Agent(teacher) if is_agent(teacher) else None

    def __call__(
        self, measures: Mapping[str, Any], shown: Sequence[Any], player: Any, is_first: bool
    ) -> Choice:
        seen, info = shown
        if self._agent:
            answer = self._agent.choose(seen, info, player, is_first)
        elif hasattr(self._teacher, "predict"):
            answer = classify(self._teacher, measures, seen)
        else:
            answer = self._function(*(seen, info)[: 1 + self._takes_info])
        return self._understood(answer, seen, info)

    def _understood(self, answer: Any, seen: Any, info: Any) -> Choice:
        """The action that an answer stands for."""
        import numpy as np

        from niwaki.spaces import Flatten

        for name, source in self._actions.items():
            if isinstance(source, Numbers):
                if isinstance(answer, str):
                    continue
                numbers = _finite(Flatten(source.make.space)(answer), answer)
                if len(numbers) == len(source.parameters):
                    return name, numbers
                continue
            value = source.do if isinstance(source, Action) else source
            if callable(value):
                give, takes_info = function(value)
                value = give(*(seen, info)[: 1 + takes_info])
            if (
                answer == name
                if isinstance(answer, str)
                else np.array_equal(np.ravel(answer), np.ravel(value))
            ):
                return name, []
        raise ValueError(
            f"the teacher chose {answer!r}, which is none of the actions {', '.join(self._actions)}"
        )


def _finite(numbers: Sequence[Any], answer: Any) -> list[float]:
    found = [float(it) for it in numbers]
    if any(it - it != 0 for it in found):
        raise ValueError(f"the teacher chose {answer!r}, but numbers must be finite")
    return found
