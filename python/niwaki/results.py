"""What Niwaki's functions return. Each list of records goes into `pandas.DataFrame` as it is."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from niwaki._native import Tree

Record = dict[str, Any]
"""A row of a table: names with numbers, strings, booleans or `None`."""


@dataclass(frozen=True)
class Progress:
    """How far a run has come."""

    evaluations: int
    """The evaluations spent."""
    total: int
    """The evaluations that the whole run spends."""
    generations: int
    """The generations finished."""
    best: float | None
    """The best training fitness of the last finished generation."""
    steps: int = 0
    """The steps of those evaluations' episodes."""
    share: float = 0.0
    """The share that is spent of the nearest limit, from 0 to 1."""
    fresh_score: float | None = None
    """The best tree's latest score on seeds that nothing is chosen on. Unlike `best`, luck does not raise it."""
    fresh_error: float | None = None
    """The standard error of `fresh_score`."""


@dataclass(frozen=True)
class StudyProgress:
    """How far a study has come."""

    evaluations: int
    """The evaluations spent, by earlier processes too."""
    total: int
    """The evaluations that the whole study spends."""
    finished: int
    """How many runs are finished."""
    runs: int
    """How many runs the study has."""
    run: str
    """The name of the run that this is news of."""


@dataclass(frozen=True)
class Score:
    """How a tree did on some seeds."""

    mean: float
    """The mean score of a seed, which is the sum over its cases."""
    totals: dict[str, float]
    """Each of the task's metrics, summed over the episodes in which it is known; NaN if there are none."""
    episodes: list[Record] = field(repr=False)
    """For each episode, its `seed`, `case`, `score` and metrics. On the platformer it also has its
    `difficulty`, `type` and, if it was lost, the `cause`: killed, fell, stuck or clock."""
    standard_error: float | None = None
    """The standard error of `mean`, if there are at least two seeds."""


@dataclass(frozen=True)
class Pruned:
    """What pruning made of a tree."""

    tree: Tree
    """The smaller tree."""
    before: Score
    """How the given tree did on the seeds of the pruning."""
    after: Score
    """How the smaller tree did there. Unless the game is noisy, its mean is at least as high."""
    trials: int
    """How many edits were played."""
    is_minimal: bool
    """Whether no single edit is left that keeps the score. If not, the trials ran out."""
    never_ran: Sequence[str] = ()
    """The rules that stay because they never ran on the seeds."""
    seldom_ran: Sequence[str] = ()
    """Those that stay because they ran too seldom to be judged."""


@dataclass(frozen=True)
class Improvement:
    """What `improve` made of a tree."""

    tree: Tree
    """The better tree or, if none was significantly better, the given one."""
    improved: bool
    """Whether it is a better one."""
    diff: str = field(repr=False)
    """The changed lines, as a unified diff."""
    before: Score
    """How the given tree did on fresh seeds."""
    after: Score
    """How `tree` did on the same seeds."""
    gain: float
    """By how much the search's best tree led on them, better or not."""
    gain_error: float
    """The standard error of that."""
    p: float
    """The one-sided p-value of a paired t-test of that."""
    evaluations: int
    """How many evaluations the search spent."""
    steps: int
    """The steps of their episodes."""
    aims: list[Record] = field(default_factory=list)
    """As in `Result`. With aims, `gain` and `p` are of the score less the penalties for missing them."""
    never_ran: Sequence[str] = ()
    """The given rules that never ran. Nothing is known of their worth, so they stay."""
    single_edits: list[Record] = field(default_factory=list)
    """The best single edits of the given tree: each `edit` in words, its `gain` and `gain_error`
    on fresh seeds, and the share of those that it `changed`."""


@dataclass(frozen=True)
class HallOfFameEntry:
    """A tree that no smaller one matches."""

    size: int
    """Its nodes and the terms of its sums."""
    score: float
    """Its mean score on fresh seeds."""
    tree: Tree
    """The tree."""
    standard_error: float | None = None
    """The standard error of `score`."""
    agreement: float | None = None
    """After `imitate`, how often it acts as the teacher did."""


# Pickles of earlier releases name the class so.
Rung = HallOfFameEntry


@dataclass(frozen=True)
class Result:
    """How a run ended."""

    tree: Tree
    """The search's best tree, or the one that the run began with if that is as good."""
    training_score: float
    """Its training fitness or, in a noisy game, its mean in fresh episodes of training seeds."""
    test_score: float
    """Its mean score for a test seed."""
    pruned_tree: Tree
    """That tree without the parts that do not help it."""
    pruned_test_score: float
    """The pruned tree's mean score for a test seed."""
    reference: str | None
    """The name of the behaviour that the run is compared with, if it has one."""
    reference_score: float | None
    """That behaviour's mean score for a test seed."""
    generations: int
    """How many generations there were."""
    evaluations: int
    """How many evaluations they were charged."""
    directory: Path
    """Where the run is saved."""
    history: list[Record] = field(repr=False)
    """The rows of `generations.csv`."""
    _: KW_ONLY
    steps: int = 0
    """The steps of the evaluations' episodes."""
    ending: str = "evaluations"
    """The setting that ended the run, "callback", or "search" if that had nothing more to try."""
    ladder: list[HallOfFameEntry] = field(default_factory=list, repr=False)
    """With the memetic search, the best tree at each size, smallest first."""
    deterministic: bool = True
    """Whether the run took its game to be deterministic."""
    training_error: float | None = None
    """In a noisy game, the standard error of `training_score`."""
    test_error: float | None = None
    """The standard error of `test_score`."""
    pruned_test_error: float | None = None
    """The standard error of `pruned_test_score`."""
    fresh_score: float | None = None
    """In a game of measures, the pruned tree's mean on more fresh seeds, unless the run was short."""
    fresh_error: float | None = None
    """The standard error of `fresh_score`."""
    fresh_seeds: int | None = None
    """How many those were."""
    advice: str | None = None
    """If the tree is no better than a constant action, a message that says what to try."""
    aims: list[Record] = field(default_factory=list)
    """Each `aim`, its trait's `value` and `standard_error` on fresh `seeds`, and whether it was
    `reached`. If it is `undecided`, the seeds show neither that nor the opposite."""
    conclusion: Record | None = None
    """If the run began with trees, its last `comparison` with them, whether the result
    `is_given_tree`, and their rules that `never_ran`."""
    cast: list[Record] = field(default_factory=list, repr=False)
    """With map-elites, each cell's `file`, `cell`, `score`, traits, their errors, `seeds` and `tree`."""
    axes: list[Record] = field(default_factory=list, repr=False)
    """With map-elites, each trait's `name`, the `low` and `high` ends of its range, and its `cells`."""
    teacher_score: float | None = None
    """After `imitate`, the teacher's mean score, unless it is a recording without rewards."""
    teacher_error: float | None = None
    """The standard error of `teacher_score`."""
    agreement: float | None = None
    """After `imitate`, the share of held-out examples in which the pruned tree acts as the teacher did."""


@dataclass(frozen=True)
class Explanation:
    """What the blocks of a tree did. Counts are totals over all episodes."""

    mean_score: float
    """The whole tree's mean score for a seed."""
    levels: int
    """How many episodes were played."""
    blocks: list[Record]
    """Each block's `tree`, `size`, `tried`, `fired`, `ticks`, `reward` and `score_without`, and on
    the platformer its `kills` and `damage`."""
    idle: Record
    """The `ticks` in which no block acted, with the same totals."""
    standard_error: float | None = None
    """The standard error of `mean_score`."""


@dataclass(frozen=True)
class Run:
    """A run as its directory last saved it."""

    directory: Path
    """Where it is saved."""
    finished: bool
    """Whether the budget is spent and the result tested."""
    tree: Tree | None
    """The best tree of the last finished generation."""
    pruned_tree: Tree | None
    """That tree pruned, once the run has ended."""
    settings: dict[str, Any] = field(repr=False)
    """The keys of its `settings.toml`."""
    history: list[Record] = field(repr=False)
    """The rows of `generations.csv`."""


@dataclass(frozen=True)
class Study:
    """A study as its directory last saved it."""

    directory: Path
    """Where it is saved."""
    title: str | None
    """The study file's `title`."""
    systems: list[Record]
    """Each system's `name`, finished `runs`, `planned` runs, `test_mean` and `test_deviation`."""
    runs: list[Record] = field(repr=False)
    """Each finished run's `system`, settings, last row of history, `tree` and `pruned_tree`."""
    history: list[Record] = field(repr=False)
    """The rows of every run's `generations.csv`, each with its `system` and `seed`."""
