"""Runs studies, and reads and reports on the directories of runs and studies."""

import os
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from niwaki import _native
from niwaki._native import Tree
from niwaki.platformer import StrPath
from niwaki.results import Record, Run, Study, StudyProgress


class _Parser(Protocol):
    def parse(self, text: str, /) -> Tree: ...


def study(
    file: StrPath,
    out: StrPath,
    *,
    game: Any = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: Callable[[StudyProgress], object] | None = None,
) -> Study:
    """Does the runs of a study file that the directory `out` lacks.

    `game` (a `GymTask`, or what `--game` takes) and `threads` win over the file's. With `ray`, the
    address of a Ray cluster, the runs are done there. After Ctrl-C or an exception, the same call
    goes on from what is saved.
    """
    if ray is None:
        task, name = split_game(game)
        _native.study(task, file, out, {"game": name, "threads": threads}, progress)
    else:
        from niwaki import cluster

        cluster.run_study(file, out, ray, progress, game=game, threads=threads)
    return load_study(out)


def split_game(game: Any) -> tuple[Any, StrPath | None]:
    """A game that is a task, and one that is named; the other is `None`."""
    return (None, game) if isinstance(game, str | os.PathLike) else (game, None)


def load_run(directory: StrPath, task: _Parser | None = None) -> Run:
    """Reads a run as it was last saved. It may still be going on.

    Its trees have the leaves that it recorded, or those of `task`. A run of a `GymTask` that
    recorded none has trees only with `task`.
    """
    run = _native.read_run(directory)
    tree, pruned = run["tree"], run["pruned_tree"]
    if task is not None:
        tree, pruned = (task.parse(run[key]) if run[key] else None for key in ("best", "pruned"))
    return Run(Path(directory), run["finished"], tree, pruned, run["settings"], run["history"])


def load_study(directory: StrPath) -> Study:
    """Reads a study as it stands, finished or not."""
    title, saved = _native.read_study(directory)
    systems: list[Record] = []
    runs: list[Record] = []
    history: list[Record] = []
    for name, planned, begun in saved:
        scores = []
        for run in begun:
            which = {"system": name, "seed": run["settings"]["seed"]}
            history += (which | row for row in run["history"])
            if run["finished"]:
                last = run["history"][-1]
                scores.append(last["test_score"])
                plain = {k: v for k, v in run["settings"].items() if not isinstance(v, list | dict)}
                runs.append(
                    which | plain | last | {"tree": run["best"], "pruned_tree": run["pruned"]}
                )
        systems.append(
            {
                "name": name,
                "runs": len(scores),
                "planned": planned,
                "test_mean": statistics.fmean(scores) if scores else None,
                "test_deviation": statistics.stdev(scores) if len(scores) > 1 else None,
            }
        )
    return Study(Path(directory), title, systems, runs, history)


def report(directory: StrPath, out: StrPath | None = None, *, force: bool = False) -> Path:
    """Writes the tables, figures and page of a run or a study, and returns the page's path.

    They go into `out`, or else into `report` inside the directory. A file there that is not part
    of an earlier report is replaced only with `force`.
    """
    return _native.report(directory, out, force)
