from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, final

from niwaki.results import Improvement, Progress, Pruned, Record, Result, Score, StudyProgress
from niwaki.task_code import ActionCode, MeasureCode
from niwaki.task_episodes import Environment

__version__: str

_Path: TypeAlias = str | PathLike[str]
_Stretch: TypeAlias = tuple[str, _Path, int | None, int | None, bool]
_Level: TypeAlias = tuple[int, int, str, str, Record]

class NiwakiError(Exception):
    """Niwaki could not do what was asked. The message gives the cause and the place."""

@final
class Tree:
    """A behaviour tree, with the leaves of the game that it is for. It cannot be changed."""

    @staticmethod
    def parse(text: str, *, game: _Path | None = None, controller: str | None = None) -> Tree:
        """Reads a tree from text, in the notation or as XML. `game` is what `--game` takes."""

    @staticmethod
    def load(
        source: str | PathLike[str],
        *,
        game: _Path | None = None,
        controller: str | None = None,
        rename: dict[str, str] | None = None,
    ) -> Tree:
        """Reads a tree from a file, or takes the built-in one of that name."""

    @property
    def size(self) -> int:
        """The number of nodes. A named sub-tree counts as one."""

    @property
    def blocks(self) -> list[Tree]:
        """The behaviour blocks: the children of a root selector, or else the root alone."""

    def opened(self) -> Tree:
        """The definition of the sub-tree that the root names, or else the tree as it is."""

    def export(self, to: str, *, expand: bool = False, id: str | None = None) -> str:
        """The tree in one of the formats of `niwaki export`, such as "svg" or "python"."""

    def save(
        self,
        path: str | PathLike[str],
        to: str | None = None,
        *,
        expand: bool = False,
        id: str | None = None,
        force: bool = False,
    ) -> None:
        """Writes the tree to a file, in the format `to` or else the one its extension names."""

    def _repr_svg_(self) -> str: ...

def main(args: list[str]) -> int: ...
def restore_tree(text: str, declarations: Any) -> Tree: ...
def score(task: Any, tree: Tree, seeds: list[int], settings: Record) -> Score: ...
def prune(
    task: Any, tree: Tree, seeds: list[int], trials: int | None, settings: Record
) -> Pruned: ...
def explain(task: Any, tree: Tree, seeds: list[int], settings: Record) -> str: ...
def watch(
    task: Any, tree: Tree, episode: tuple[int, int], stretch: _Stretch, settings: Record
) -> None: ...
def compare(task: Any, new: Tree, old: Tree, seeds: list[int], settings: Record) -> str: ...
def require(
    task: Any, tree: Tree, requirements: list[str], seeds: list[int] | None, settings: Record
) -> str: ...
def losses(task: Any, tree: Tree, seeds: list[int], bound: str | None, settings: Record) -> str: ...
def check(task: Any, settings: Record) -> str: ...
def play(tree: Tree, choice: _Level) -> str: ...
def watch_level(tree: Tree, choice: _Level, stretch: _Stretch) -> None: ...
def evolve(
    task: Any, out: _Path, settings: Record, progress: Callable[[Progress], object] | None
) -> Result: ...
def resume(
    task: Any,
    directory: _Path,
    settings: Record,
    progress: Callable[[Progress], object] | None,
) -> Result: ...
def improve(
    task: Any, tree: Tree, settings: Record, progress: Callable[[Progress], object] | None
) -> Improvement: ...
def imitate(
    task: Any,
    teacher: Any,
    out: _Path,
    improves: bool,
    settings: Record,
    progress: Callable[[Progress], object] | None,
) -> Result: ...
def record(
    task: Any, tree: Tree, seeds: list[int], out: _Path, force: bool, settings: Record
) -> int: ...
def tournament(
    task: Any, entrants: list[tuple[str, Tree]], seeds: list[int], settings: Record
) -> str: ...
def study(
    task: Any,
    file: _Path,
    out: _Path,
    flags: Record,
    progress: Callable[[StudyProgress], object] | None,
) -> None: ...
def read_run(directory: str | PathLike[str]) -> Record: ...
def read_study(
    directory: str | PathLike[str],
) -> tuple[str | None, list[tuple[str, int, list[Record]]]]: ...
def report(directory: _Path, out: _Path | None, force: bool) -> Path: ...

@final
class TaskLeaves:
    def __new__(
        cls,
        measures: list[MeasureCode],
        actions: list[ActionCode],
        idle: int,
        flatten: Any,
        masks: Any,
        gym: str,
        world: Any,
    ) -> TaskLeaves: ...
    def parse(self, text: str) -> Tree: ...
    def load(self, path: _Path, rename: dict[str, str] | None) -> Tree: ...
    def grammar(self) -> str: ...
    def check_grammar(self, text: str) -> None: ...
    def runner(self, text: str) -> tuple[Tree, TaskRunner]: ...

@final
class TaskRunner:
    def tick(self, observation: Any, info: Any) -> Any: ...
    def reset(self, seed: int) -> None: ...
    def copy(self) -> TaskRunner: ...

@final
class NativeTeaching: ...

@final
class NativeResults:
    def __new__(cls, packed: bytes) -> NativeResults: ...

def comparisons(name: str) -> list[str]: ...
def read_text(path: _Path) -> str: ...
def play_jobs(
    leaves: TaskLeaves,
    environment: Environment,
    jobs: Sequence[tuple[str, str | None, int]],
    plan: bytes,
    teaching: NativeTeaching | None,
    name: Callable[[int], str],
) -> NativeResults: ...
def observe(
    leaves: TaskLeaves,
    environment: Environment,
    job: tuple[str, str | None, int],
    steps: int,
    name: Callable[[int], str],
) -> list[list[float]]: ...
def try_leaves(leaves: TaskLeaves, observation: Any, info: Any) -> None: ...
def check_stop() -> None: ...

@final
class EpisodeSettings:
    def __new__(
        cls,
        difficulty: int,
        type: str,
        length: int,
        dead_ends: bool,
        enemies: bool,
        time_limit: int,
        mode: str,
        level_file: str | PathLike[str] | None,
    ) -> EpisodeSettings: ...
    @property
    def level_text(self) -> str | None: ...

@final
class Episodes:
    def __new__(cls, terrain_zoom: int, body_zoom: int) -> Episodes: ...
    def __len__(self) -> int: ...
    def start(self, index: int, settings: EpisodeSettings, seed: int) -> None: ...
    def step(self, actions: bytes) -> tuple[bytearray, bytearray, bytearray]: ...
    def observe(self) -> tuple[bytearray, bytearray, bytearray]: ...
    def positions(self, count: int) -> bytearray: ...
    def summary(self, index: int) -> str: ...
    def keys(self, index: int) -> str: ...
    def draw(self, index: int) -> tuple[int, int, bytearray]: ...

@final
class Jobs:
    def __new__(cls, task: Any, file: _Path, out: _Path, flags: Record) -> Jobs: ...
    @property
    def runs(self) -> int: ...
    @property
    def evaluations(self) -> int: ...
    @property
    def threads(self) -> int: ...
    def pending(self) -> list[tuple[str, int, str, Any]]: ...
    def install(self, job: str, files: dict[str, bytes]) -> None: ...
    def close(self) -> None: ...

def do_job(task: Any, job: str, threads: int) -> dict[str, bytes]: ...
