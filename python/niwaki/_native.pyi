from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, final

from niwaki.results import Progress, Pruned, Record, Result, Score, StudyProgress

__version__: str

class NiwakiError(Exception):
    """Niwaki could not do what was asked. The message gives the cause and the place."""

@final
class Tree:
    """A behaviour tree, with the leaves of the game that it is for. It cannot be changed."""

    @staticmethod
    def parse(text: str) -> Tree:
        """Reads a tree for the platformer from text, in the notation or as XML."""

    @staticmethod
    def load(source: str | PathLike[str]) -> Tree:
        """Reads a tree for the platformer from a file, or takes the built-in one of that name."""

    @property
    def size(self) -> int:
        """The number of nodes. A named sub-tree counts as one."""

    @property
    def blocks(self) -> list[Tree]:
        """The behaviour blocks: the children of a root selector, or else the root alone."""

    def opened(self) -> Tree:
        """The definition of the sub-tree that the root names, or else the tree as it is."""

    def export(self, to: str, *, expand: bool = False) -> str:
        """The tree as "text", "xml", "dot", "svg" or "btcpp"."""

    def save(
        self, path: str | PathLike[str], to: str | None = None, *, expand: bool = False
    ) -> None:
        """Writes the tree to a file, in the format `to` or else the one its extension names."""

    def _repr_svg_(self) -> str: ...

def main(args: list[str]) -> int: ...
def restore_tree(text: str, declarations: Any) -> Tree: ...
def score(tree: Tree, seeds: list[int], levels: Record) -> Score: ...
def prune(tree: Tree, seeds: list[int], max_trials: int | None, levels: Record) -> Pruned: ...
def explain(tree: Tree, seeds: list[int], levels: Record) -> str: ...
def play(tree: Tree, place: tuple[int, int, str], mode: str, levels: Record) -> str: ...
def evolve(
    out: str | PathLike[str],
    file: str | PathLike[str] | None,
    given: Record,
    progress: Callable[[Progress], object] | None,
) -> Result: ...
def resume(
    directory: str | PathLike[str],
    evaluations: int | None,
    threads: int,
    progress: Callable[[Progress], object] | None,
) -> Result: ...
def study(
    file: str | PathLike[str],
    out: str | PathLike[str],
    threads: int | None,
    progress: Callable[[StudyProgress], object] | None,
) -> None: ...
def read_run(directory: str | PathLike[str]) -> Record: ...
def read_study(
    directory: str | PathLike[str],
) -> tuple[str | None, list[tuple[str, int, list[Record]]]]: ...
def report(directory: str | PathLike[str], out: str | PathLike[str] | None) -> Path: ...

@final
class CustomLeaves:
    def __new__(cls, leaves: list[tuple[str, str, Any]]) -> CustomLeaves: ...
    def parse(self, text: str) -> Tree: ...
    def load(self, path: str | PathLike[str]) -> Tree: ...
    def check_grammar(self, text: str) -> None: ...
    def runner(self, tree: Tree) -> CustomRunner: ...

@final
class CustomRunner:
    def tick(self, observation: Any) -> int | None: ...
    def reset(self) -> None: ...
    def active_blocks(self) -> int: ...
    def copy(self) -> CustomRunner: ...

@final
class CustomEvaluator:
    def __new__(
        cls,
        leaves: CustomLeaves,
        cases: int,
        play: Callable[[list[tuple[str, int, int]]], list[tuple[float, int, bool, int]]],
    ) -> CustomEvaluator: ...
    def score(self, tree: Tree, seeds: list[int]) -> Score: ...
    def prune(self, tree: Tree, seeds: list[int], trials: int | None) -> Pruned: ...
    def evolve(
        self,
        out: PathLike[str],
        task: dict[str, str],
        grammar: str,
        settings: dict[str, Any],
        start_from: list[str | PathLike[str]],
        progress: Callable[[Progress], object] | None,
    ) -> Result: ...
    def resume(
        self,
        directory: PathLike[str],
        task: dict[str, str],
        evaluations: int | None,
        progress: Callable[[Progress], object] | None,
    ) -> Result: ...

def read_grammar_file(path: str | PathLike[str]) -> str: ...

@final
class Terms:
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
    ) -> Terms: ...
    @property
    def level_text(self) -> str | None: ...

@final
class Episodes:
    def __new__(cls, terrain_zoom: int, body_zoom: int) -> Episodes: ...
    def __len__(self) -> int: ...
    def start(self, index: int, terms: Terms, seed: int) -> None: ...
    def step(self, actions: bytes) -> tuple[bytearray, bytearray, bytearray]: ...
    def observe(self) -> tuple[bytearray, bytearray, bytearray]: ...
    def summary(self, index: int) -> str: ...
    def keys(self, index: int) -> str: ...
    def draw(self, index: int) -> tuple[int, int, bytearray]: ...

@final
class Jobs:
    def __new__(cls, file: str | PathLike[str], out: str | PathLike[str]) -> Jobs: ...
    @property
    def runs(self) -> int: ...
    @property
    def evaluations(self) -> int: ...
    @property
    def threads(self) -> int: ...
    def pending(self) -> list[tuple[str, int, str]]: ...
    def install(self, job: str, files: dict[str, bytes]) -> None: ...
    def close(self) -> None: ...

def do_job(job: str, threads: int) -> dict[str, bytes]: ...
