"""Evolves behaviour trees that people can read, to play games."""

from niwaki import env_registry
from niwaki._native import NiwakiError, Tree, __version__
from niwaki.platformer import (
    check,
    compare,
    evolve,
    explain,
    imitate,
    improve,
    losses,
    play,
    prune,
    record,
    require,
    resume,
    score,
    tournament,
    watch,
)
from niwaki.policy import Policy
from niwaki.results import (
    Explanation,
    HallOfFameEntry,
    Improvement,
    Progress,
    Pruned,
    Result,
    Run,
    Score,
    Study,
    StudyProgress,
)
from niwaki.saved import load_run, load_study, report, study
from niwaki.task import GymResult, GymTask
from niwaki.task_leaves import Action, Category, Threshold, Whole
from niwaki.worlds import Grid, Table
from niwaki.zoo import PettingZooTask

__all__ = [
    "Action",
    "Category",
    "Explanation",
    "Grid",
    "GymResult",
    "GymTask",
    "HallOfFameEntry",
    "Improvement",
    "NiwakiError",
    "PettingZooTask",
    "Policy",
    "Progress",
    "Pruned",
    "Result",
    "Run",
    "Score",
    "Study",
    "StudyProgress",
    "Table",
    "Threshold",
    "Tree",
    "Whole",
    "__version__",
    "check",
    "compare",
    "evolve",
    "explain",
    "imitate",
    "improve",
    "load_run",
    "load_study",
    "losses",
    "play",
    "prune",
    "record",
    "report",
    "require",
    "resume",
    "score",
    "study",
    "tournament",
    "watch",
]

env_registry.register()
