"""Scores, explains, prunes, watches and evolves trees on the platformer, or on a named `game`."""

import difflib
import itertools
import json
import tempfile
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from niwaki import _native
from niwaki._native import NiwakiError, Tree
from niwaki.notebook import or_display
from niwaki.results import Explanation, Improvement, Progress, Pruned, Record, Result, Score
from niwaki.scalars import plain, whole
from niwaki.teachers import source_of

StrPath = str | PathLike[str]

_SHAPE = ("length", "enemies", "dead_ends", "time_limit", "level_file")
_MAX_SEEDS = 100_000


def score(tree: Tree | StrPath, seeds: Iterable[int] | None = None, **levels: Any) -> Score:
    """Plays a tree on the mapset of each seed: by default the test set, 666 to 685.

    `tree` is a `Tree`, a file or a built-in name. `levels` can set `difficulties`, `length`,
    `enemies`, `dead_ends`, `time_limit`, `mode`, `level_file` and `threads`. For another `game`, as `--game`
    takes it, they can set `threads`, `deterministic` and `answer_seconds`.
    """
    return _native.score(
        None, _tree(tree, levels), _mapsets(seeds, range(666, 686), levels), levels
    )


def compare(
    new: Tree | StrPath, old: Tree | StrPath, seeds: Iterable[int] | None = None, **levels: Any
) -> list[Record]:
    """Plays two trees on the same seeds, which are chosen as for `score`.

    For the score and each metric, it returns the `name`, the means `new` and `old`, and their paired
    `difference` with its `standard_error`. A score is per seed, and a metric per episode.
    """
    trees, chosen = (
        (_tree(new, levels), _tree(old, levels)),
        _mapsets(seeds, range(666, 686), levels),
    )
    found: list[Record] = json.loads(_native.compare(None, *trees, chosen, levels))
    return found


def require(
    tree: Tree | StrPath, *requirements: str, seeds: Iterable[int] | None = None, **levels: Any
) -> list[Record]:
    """Judges a tree by bounds on the mean of `score` or a metric, such as "won>0.95".

    Without `seeds`, it plays enough fresh ones to tell. For each `requirement`, it returns whether
    that is `met`, whether this is `certain`, and the `value` with its `standard_error` and `seeds`.
    """
    chosen = _mapsets(seeds, range(1, 2), levels)
    given = None if seeds is None else chosen
    found: list[Record] = json.loads(
        _native.require(None, _tree(tree, levels), list(requirements), given, levels)
    )
    return found


def losses(
    tree: Tree | StrPath,
    seeds: Iterable[int] | None = None,
    *,
    where: str | None = None,
    **levels: Any,
) -> Record:
    """Tells how a tree's worst fifth of episodes ended, or those within a bound such as "won<1".

    It returns the number of `episodes`, the `losses`, and their `groups` by outcome and last block.
    The seeds are by default 1 to 200 in another `game`, and else 1 to 20.
    """
    chosen = _mapsets(seeds, range(1, 201 if levels.get("game") else 21), levels)
    found: Record = json.loads(_native.losses(None, _tree(tree, levels), chosen, where, levels))
    return found


def prune(
    tree: Tree | StrPath,
    seeds: Iterable[int] | None = None,
    *,
    max_trials: int | None = None,
    **levels: Any,
) -> Pruned:
    """Removes the parts of a tree that do not help its score on `seeds`, by default 1 to 20.

    At most `max_trials` edits are played, by default 2,000. Seeds of the test set are refused.
    `tree` and `levels` are as for `score`.
    """
    chosen = _mapsets(seeds, range(1, 21), levels)
    return _native.prune(None, _tree(tree, levels), chosen, max_trials, levels)


def explain(tree: Tree | StrPath, seeds: Iterable[int] | None = None, **levels: Any) -> Explanation:
    """Measures what each block of a tree does on `seeds`, by default 1 to 20.

    `tree` and `levels` are as for `score`.
    """
    found = _native.explain(
        None, _tree(tree, levels), _mapsets(seeds, range(1, 21), levels), levels
    )
    return Explanation(**json.loads(found))


def play(
    tree: Tree | StrPath,
    seed: int = 1,
    *,
    difficulty: int = 0,
    level_type: str = "overground",
    mode: str = "fire",
    **level: Any,
) -> Record:
    """Plays one level, and returns its `outcome`, `cause`, `score`, counts and the `keys` pressed.

    `level_type` is "overground", "underground" or "castle", and `mode` is "small", "large" or
    "fire". `level` can set `length`, `enemies`, `dead_ends`, `time_limit` and `level_file`,
    and the `controller` that reads a tree file's names.
    """
    player = _tree(tree, {"controller": level.pop("controller", None)})
    choice = _level(seed, difficulty, level_type, mode, level)
    end, keys = json.loads(_native.play(player, choice))
    origin = {"difficulty": difficulty, "type": level_type.strip().lower()}
    return {**end, **(dict.fromkeys(origin) if level.get("level_file") else origin), "keys": keys}


def watch(
    tree: Tree | StrPath,
    out: StrPath = "replay.html",
    seed: int = 1,
    *,
    first: int | None = None,
    last: int | None = None,
    force: bool = False,
    difficulty: int = 0,
    level_type: str = "overground",
    mode: str = "fire",
    **level: Any,
) -> Path:
    """Plays one level, and saves its ticks from `first` to `last` as a page (.html) or a .gif.

    The level is chosen as for `play`; another `game` has only the `seed`. Returns the path of the file.
    A file that is not an earlier replay is replaced only with `force`.
    """
    title = "a tree" if isinstance(tree, Tree) else Path(tree).name
    if level.get("game") is None:
        player = _tree(tree, {"controller": level.pop("controller", None)})
        choice = _level(seed, difficulty, level_type, mode, level)
        place = f"seed {seed}, difficulty {difficulty}, {level_type.strip().lower()}"
        title += " on a level file" if level.get("level_file") else f" on {place}"
        _native.watch_level(player, choice, (title, out, first, last, force))
    else:
        _native.watch(None, _tree(tree, level), (seed, 0), (title, out, first, last, force), level)
    return Path(out)


def check(game: StrPath | None = None, **keys: Any) -> Record:
    """Plays a few episodes of a game, and returns what `niwaki check --json` prints."""
    found: Record = json.loads(_native.check(None, keys | {"game": game}))
    return found


def evolve(
    out: StrPath,
    *,
    settings: StrPath | None = None,
    progress: Callable[[Progress], object] | None = None,
    **keys: Any,
) -> Result:
    """Evolves a tree, and saves the run in `out`, a new or empty directory.

    `keys` are those of a settings file, such as `controller`, `schedule`, `evaluations`,
    `population` and `seed`, and win over the file `settings`, which wins over `preset`, if that
    key is given. `start_from` can hold `Tree`s too, and `game` names another game, as `--game` does.
    `progress` is called as the work goes on, and can end the run by returning "stop".
    If it raises, or on Ctrl-C, the run saves its
    finished generations for `resume`, and the exception is passed on.
    """
    return _native.evolve(None, out, keys | {"settings": settings}, or_display(progress, out))


def resume(
    directory: StrPath,
    evaluations: int | None = None,
    *,
    game: StrPath | None = None,
    answer_seconds: float | None = None,
    threads: int = 0,
    total_steps: int | None = None,
    max_seconds: float | None = None,
    target_score: float | None = None,
    rescore: bool = False,
    rename: dict[str, str] | None = None,
    progress: Callable[[Progress], object] | None = None,
) -> Result:
    """Goes on with a run that was stopped, or gives the whole run a new budget of `evaluations`.

    The result is that of a run that was never stopped. `threads` is one a core for 0. A run of
    another game than the platformer is given its `game` again. If that has changed it is
    refused, unless `rescore` is set or `rename` gives new names.
    """
    keys = {
        "game": game,
        "answer_seconds": answer_seconds,
        "threads": threads,
        "evaluations": evaluations,
        "total_steps": total_steps,
        "max_seconds": max_seconds,
        "target_score": target_score,
        "rescore": rescore,
        "rename": [f"{old}={new}" for old, new in (rename or {}).items()],
    }
    return _native.resume(None, directory, keys, or_display(progress, directory))


def improve(
    tree: Tree | StrPath, *, progress: Callable[[Progress], object] | None = None, **keys: Any
) -> Improvement:
    """Searches for a better tree near this one, and compares the two on fresh seeds.

    `keys` are as for `evolve`.
    """
    return _native.improve(None, _tree(tree, keys), keys, or_display(progress, None))


def imitate(
    teacher: Any,
    out: StrPath | None = None,
    *,
    improve: bool = True,
    progress: Callable[[Progress], object] | None = None,
    **keys: Any,
) -> Result:
    """Fits a tree to a teacher of a `game`, as `GymTask.imitate` does. A recording needs no game.

    In a game that is a program, a function gets a dict of the measures. It returns an action's name,
    or a dict with the `action` and its `numbers`.
    """
    with source_of(teacher) as source:
        return _native.imitate(
            None,
            source,
            out or tempfile.mkdtemp(prefix="niwaki-"),
            improve,
            keys,
            or_display(progress, out),
        )


def record(
    tree: Tree | StrPath,
    out: StrPath,
    seeds: Iterable[int] | None = None,
    *,
    force: bool = False,
    **keys: Any,
) -> Path:
    """Plays a tree in a `game` on `seeds`, by default 1 to 50, and writes a CSV file that `imitate` reads.

    A file that is not a recording with the same columns is replaced only with `force`.
    """
    _native.record(None, _tree(tree, keys), _mapsets(seeds, range(1, 51), keys), out, force, keys)
    return Path(out)


def tournament(
    trees: Mapping[str, Tree | StrPath] | Iterable[Tree | StrPath],
    seeds: Iterable[int] | None = None,
    **keys: Any,
) -> list[Record]:
    """Plays every pair of trees in a `game` of two sides, on `seeds`: by default 1 to 200.

    Returns each tree's `name`, its `overall` score and its score `against` each, as `--json` prints them.
    """
    if not isinstance(trees, Mapping):
        trees = {
            f"tree {at}" if isinstance(it, Tree) else str(it): it for at, it in enumerate(trees, 1)
        }
    entrants = [(name, _tree(tree, keys)) for name, tree in trees.items()]
    standings: list[Record] = json.loads(
        _native.tournament(None, entrants, _mapsets(seeds, range(1, 201), keys), keys)
    )
    return standings


def _tree(tree: Tree | StrPath, keys: Record) -> Tree:
    return (
        tree
        if isinstance(tree, Tree)
        else Tree.load(tree, game=keys.get("game"), controller=keys.get("controller"))
    )


def _check_names(given: Iterable[str], known: tuple[str, ...]) -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            hint = f"did you mean `{near[0]}`?" if near else f"the options are {', '.join(known)}"
            raise NiwakiError(f"unknown option `{name}`; {hint}")


def _level(
    seed: int, difficulty: int, level_type: str, mode: str, level: Record
) -> tuple[int, int, str, str, Record]:
    """Checks the options that choose one level."""
    _check_names(level, _SHAPE)
    file = level.get("level_file")
    if isinstance(file, list | tuple) and len(file) > 1:
        raise NiwakiError("`play` takes one `level_file`; `score` takes several")
    if file and (seed, difficulty, level_type) != (1, 0, "overground"):
        raise NiwakiError("`seed`, `difficulty` and `level_type` do not apply to a level file")
    return plain(seed), plain(difficulty), level_type, mode, level


def _mapsets(seeds: Iterable[int] | None, default: range, levels: Record) -> list[int]:
    """Checks the options that choose levels, and returns the seeds to play."""
    if levels.get("game") is None:
        _check_names(
            levels, ("seeds", "difficulties", "mode", *_SHAPE, "threads", "game", "controller")
        )
    if levels.get("level_file"):
        if seeds is not None:
            raise NiwakiError("`seeds` do not apply to level files, which are one mapset")
        return [1]
    if isinstance(seeds, int | str):
        raise TypeError(f"`seeds` must be a list or a range of integers, not {seeds!r}")
    first = itertools.islice(default if seeds is None else seeds, _MAX_SEEDS + 1)
    listed = [whole(seed) for seed in first]
    if not 1 <= len(listed) <= _MAX_SEEDS:
        raise NiwakiError(f"`seeds` must hold from 1 to {_MAX_SEEDS:,} numbers")
    return listed
