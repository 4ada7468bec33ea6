"""Finds the game that a `game` setting names."""

from __future__ import annotations

import importlib.util
import itertools
import sys
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from niwaki._native import NiwakiError
from niwaki.task import GymTask
from niwaki.zoo import PettingZooTask

_NUMBERS = itertools.count(1)


def load(name: str) -> GymTask:
    """The task of an id such as `gym:ID`, of `FILE.py` or of `FILE.py:NAME`. A changed file runs again."""
    scheme, _, rest = name.partition(":")
    if scheme.lower() in ("gym", "envpool", "pettingzoo"):
        return _by_id(f"{scheme.lower()}:{rest.strip()}")
    if not any(it.lower().endswith(".py") for it in (name, name.rpartition(":")[0])):
        raise NiwakiError(
            f"`{name}` is not a game; give run:COMMAND, gym:ID, envpool:ID, pettingzoo:ID, FILE.py or FILE.py:NAME"
        )
    file, variable, names = run_file(name, "task")
    if isinstance(task := names.get(variable), GymTask):
        return task
    found = "does not define it" if variable not in names else f"makes it a {type(task).__name__}"
    others = [f"{file}:{key}" for key, value in names.items() if isinstance(value, GymTask)]
    hint = f"; it has {', '.join(others)}" if others else ""
    raise NiwakiError(f"`{variable}` must be a niwaki.GymTask, and {file} {found}{hint}")


def run_file(name: str, default: str) -> tuple[str, str, dict[str, Any]]:
    """Runs `FILE.py` or `FILE.py:NAME`. Returns the file, the name or `default`, and all that it defines."""
    file, _, variable = name.rpartition(":")
    if not file.lower().endswith(".py"):
        file, variable = name, default
    try:
        source = Path(file).read_bytes()
    except OSError as cause:
        raise NiwakiError(f"cannot read {file}: {cause.strerror}") from None
    return file, variable, vars(_run(Path(file).resolve(), source))


@lru_cache(maxsize=32)
def _by_id(name: str) -> GymTask:
    if not all(map(importlib.util.find_spec, ("gymnasium", "cloudpickle", "loky"))):
        raise NiwakiError(f"`{name}` needs `pip install gymnasium cloudpickle loky`")
    import gymnasium

    # As `python -m` does, so that `gym:MODULE:ID` finds a module here. Installed ones come first.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return PettingZooTask(name) if name.startswith("pettingzoo:") else GymTask(name)
    except gymnasium.error.UnregisteredEnv as cause:
        hint = "If a package registers it when it is imported, write `gym:MODULE:ID`"
        raise NiwakiError(f"{name}: {cause} {hint}") from cause
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as cause:
        raise NiwakiError(f"{name}: {cause}") from cause


@lru_cache(maxsize=32)
def _run(path: Path, source: bytes) -> ModuleType:
    """Runs a file as Python runs a script, but not as `__main__`."""
    name = f"niwaki_game_{next(_NUMBERS)}"
    module = ModuleType(name)
    vars(module).update(__file__=str(path), __niwaki_game__=True)
    sys.modules[name] = module
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))  # noqa: S102
    if importlib.util.find_spec("cloudpickle"):
        import cloudpickle

        # Workers cannot import it.
        cloudpickle.register_pickle_by_value(module)
    return module
