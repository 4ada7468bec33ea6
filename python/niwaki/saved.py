"""Runs studies, and reads and reports on the directories of runs and studies."""

import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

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
    threads: int | None = None,
    ray: str | None = None,
    progress: Callable[[StudyProgress], object] | None = None,
) -> Study:
    """Does the runs of a study file that the directory `out` lacks.

    `threads` wins over the file's. With `ray`, the address of a Ray cluster, the runs are done
    there. After Ctrl-C or an exception in `progress`, the same call goes on from what is saved.
    """
    if ray is None:
        _native.study(file, out, threads, progress)
    else:
        from niwaki import cluster

        cluster.run_study(file, out, ray, progress, threads=threads)
    return load_study(out)


def load_run(directory: StrPath, task: _Parser | None = None) -> Run:
    """Reads a run as it was last saved. It may still be going on.

    The trees of a run on another task than the platformer are read only if that `task` is given.
    """
    run = _native.read_run(directory)
    parse = task.parse if task is not None else Tree.parse if run["on_platformer"] else None
    tree, pruned = (parse(run[key]) if parse and run[key] else None for key in ("best", "pruned"))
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


def report(directory: StrPath, out: StrPath | None = None) -> Path:
    """Writes the tables, figures and page of a run or a study, and returns the page's path.

    They go into `out`, or else into `report` inside the directory.
    """
    return _native.report(directory, out)
