from os import PathLike
from typing import final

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

    def export(self, to: str, *, expand: bool = False) -> str:
        """The tree as "text", "xml", "dot", "svg" or "btcpp"."""

    def save(
        self, path: str | PathLike[str], to: str | None = None, *, expand: bool = False
    ) -> None:
        """Writes the tree to a file, in the format `to` or else the one its extension names."""

    def _repr_svg_(self) -> str: ...

def main(args: list[str]) -> int: ...
