"""Evolves behaviour trees that people can read, to play games."""

from niwaki._native import NiwakiError, Tree, __version__
from niwaki.results import Progress, Pruned, Result, Score, StudyProgress

__all__ = [
    "NiwakiError",
    "Progress",
    "Pruned",
    "Result",
    "Score",
    "StudyProgress",
    "Tree",
    "__version__",
]
