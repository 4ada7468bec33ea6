"""Scores, explains, prunes and evolves trees on the platformer."""

import difflib
import itertools
import json
import operator
import tempfile
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from niwaki import _native
from niwaki._native import NiwakiError, Tree
from niwaki.results import Explanation, Progress, Pruned, Record, Result, Score

StrPath = str | PathLike[str]

_SHAPE = ("length", "enemies", "dead_ends", "time_limit", "level_file")
_MAX_SEEDS = 100_000
_SEEDS_AT_ONCE = 20


def score(tree: Tree | StrPath, seeds: Iterable[int] | None = None, **levels: Any) -> Score:
    """Plays a tree on the mapset of each seed: by default the test set, 666 to 685.

    `tree` is a `Tree`, a file or a built-in name. `levels` can set `difficulties`, `length`,
    `enemies`, `dead_ends`, `time_limit`, `level_file` and `threads`.
    """
    return _native.score(_tree(tree), _mapsets(seeds, range(666, 686), levels), levels)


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
    return _native.prune(_tree(tree), _mapsets(seeds, range(1, 21), levels), max_trials, levels)


def explain(tree: Tree | StrPath, seeds: Iterable[int] | None = None, **levels: Any) -> Explanation:
    """Measures what each block of a tree does on `seeds`, by default 1 to 20.

    `tree` and `levels` are as for `score`.
    """
    tree, seeds = _tree(tree).opened(), _mapsets(seeds, range(1, 21), levels)
    batches = [seeds[at : at + _SEEDS_AT_ONCE] for at in range(0, len(seeds), _SEEDS_AT_ONCE)]
    parts = [json.loads(_native.explain(tree, batch, levels)) for batch in batches]

    def merged(records: list[Record], keys: Iterable[str]) -> Record:
        """Sums the counts of the batches, and averages their scores."""
        shares = [len(batch) / len(seeds) for batch in batches]
        return {
            key: sum(
                record[key] * (share if key.startswith("score") else 1)
                for record, share in zip(records, shares, strict=True)
            )
            for key in keys
        }

    blocks = [
        {"tree": str(block), "size": block.size}
        | merged([part["blocks"][place] for part in parts], parts[0]["blocks"][place])
        for place, block in enumerate(tree.blocks)
    ]
    whole = merged(parts, ["score", "levels"])
    idle = merged([part["idle"] for part in parts], parts[0]["idle"])
    return Explanation(whole["score"], whole["levels"], blocks, idle)


def play(
    tree: Tree | StrPath,
    seed: int = 1,
    *,
    difficulty: int = 0,
    level_type: str = "overground",
    mode: str = "fire",
    **level: Any,
) -> Record:
    """Plays one level, and returns its `outcome`, `score`, counts and the `keys` pressed.

    `level_type` is "overground", "underground" or "castle", and `mode` is "small", "large" or
    "fire". `level` can set `length`, `enemies`, `dead_ends`, `time_limit` and `level_file`.
    """
    _check_names(level, _SHAPE)
    place = (seed, difficulty, level_type)
    file = level.get("level_file")
    if isinstance(file, list | tuple) and len(file) > 1:
        raise NiwakiError("`play` takes one `level_file`; `score` takes several")
    if file and place != (1, 0, "overground"):
        raise NiwakiError("`seed`, `difficulty` and `level_type` do not apply to a level file")
    end, keys = json.loads(_native.play(_tree(tree), place, mode, level))
    return {**end, "keys": keys}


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
    key is given. `start_from` can hold `Tree`s too.
    `progress` is called as the work goes on. If it raises, or on Ctrl-C, the run saves its
    finished generations for `resume`, and the exception is passed on.
    """
    starts = keys.get("start_from")
    starts = [starts] if isinstance(starts, Tree) else starts
    if not isinstance(starts, list | tuple) or not any(isinstance(it, Tree) for it in starts):
        return _native.evolve(out, settings, keys, progress)
    with tempfile.TemporaryDirectory(prefix="niwaki-") as folder:
        keys["start_from"] = paths = list(starts)
        for place, start in enumerate(starts):
            if isinstance(start, Tree):
                paths[place] = Path(folder, f"start-{place + 1}.bt")
                start.save(paths[place])
        return _native.evolve(out, settings, keys, progress)


def resume(
    directory: StrPath,
    evaluations: int | None = None,
    *,
    threads: int = 0,
    progress: Callable[[Progress], object] | None = None,
) -> Result:
    """Goes on with a run that was stopped, or gives the whole run a new budget of `evaluations`.

    The result is that of a run that was never stopped. `threads` is one a core for 0.
    """
    return _native.resume(directory, evaluations, threads, progress)


def _tree(tree: Tree | StrPath) -> Tree:
    return tree if isinstance(tree, Tree) else Tree.load(tree)


def _check_names(given: Iterable[str], known: tuple[str, ...]) -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, known, 1)
            hint = f"did you mean `{near[0]}`?" if near else f"the options are {', '.join(known)}"
            raise NiwakiError(f"unknown option `{name}`; {hint}")


def _mapsets(seeds: Iterable[int] | None, default: range, levels: Record) -> list[int]:
    """Checks the options that choose levels, and returns the seeds to play."""
    _check_names(levels, ("seeds", "difficulties", *_SHAPE, "threads"))
    if levels.get("level_file"):
        if seeds is not None:
            raise NiwakiError("`seeds` do not apply to level files, which are one mapset")
        return [1]
    if isinstance(seeds, int | str):
        raise TypeError(f"`seeds` must be a list or a range of integers, not {seeds!r}")
    first = itertools.islice(default if seeds is None else seeds, _MAX_SEEDS + 1)
    listed = [operator.index(seed) for seed in first]
    if not 1 <= len(listed) <= _MAX_SEEDS:
        raise NiwakiError(f"`seeds` must hold from 1 to {_MAX_SEEDS:,} numbers")
    return listed
