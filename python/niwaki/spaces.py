"""Gymnasium's spaces as flat lists of named numbers."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from niwaki.task_binding import Literal, literal

MAX_MEASURES = 400
MAX_PARAMETERS = 64

_ADVICE = (
    "A tree reads a few named numbers: wrap the environment so that it observes those, such as "
    "positions and speeds, give `conditions` that work them out, or name its grid in `world`"
)


@dataclass(frozen=True)
class Number:
    """One number of a space."""

    name: str
    low: float
    high: float
    is_whole: bool


def camel(text: object) -> str:
    """Any text, in the letters of a name."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", str(text)))


def parts_of(space: Any) -> list[tuple[Any, Any]] | None:
    """The keys and the sub-spaces of a Dict or a Tuple."""
    if isinstance(space, spaces.Dict):
        return list(space.spaces.items())
    return list(enumerate(space.spaces)) if isinstance(space, spaces.Tuple) else None


def _arrays(space: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Each space inside that holds numbers, with the keys that lead to it."""
    if (parts := parts_of(space)) is None:
        yield path, space
    for key, part in parts or ():
        yield from _arrays(part, (*path, key))


def numbers(space: Any, stem: str, most: int) -> list[Number]:
    """The numbers of a space, named by their keys and places, or after `stem`."""
    found: list[Number] = []
    for path, part in _arrays(space):
        if isinstance(part, spaces.Box):
            if (
                len(part.shape) > 1
                and np.prod(part.shape) > min(most // 2, 128)
                and part.dtype == np.uint8
            ):
                raise ValueError(f"the space {part} is an image. {_ADVICE}")
            low, high, is_whole = part.low, part.high, part.dtype.kind != "f"
        elif isinstance(part, spaces.Discrete | spaces.MultiDiscrete):
            count = part.n if isinstance(part, spaces.Discrete) else part.nvec
            low, high, is_whole = np.asarray(part.start), part.start + count - 1, True
        elif isinstance(part, spaces.MultiBinary):
            low, high, is_whole = np.zeros(part.shape), np.ones(part.shape), True
        else:
            raise TypeError(f"the space {part} does not hold plain numbers. {_ADVICE}")
        if len(found) + low.size > most:
            raise ValueError(f"the space has more than {most} numbers, as images do. {_ADVICE}")
        name = "".join(map(camel, path))
        name = name if name[:1].isalpha() else stem + name
        for place, ends in enumerate(zip(np.ravel(low), np.ravel(high), strict=True)):
            suffix = "" if low.size == 1 else f"{'x' * name[-1].isdigit()}{place}"
            # Through text, so that a float32 of 0.4 stays 0.4.
            first, last = (float(str(end * 1)) for end in ends)
            found.append(Number(name + suffix, first, last, is_whole))
    return found


class Flatten:
    """Gives the numbers of an observation, in the order of `numbers`."""

    def __init__(self, space: Any) -> None:
        self._paths = [path for path, _ in _arrays(space)]
        self.places = [
            (*path, *at) for path, part in _arrays(space) for at in np.ndindex(part.shape)
        ]
        """For each number, the keys and indices that lead to it."""

    def __call__(self, observation: Any) -> list[float]:
        if type(observation) is np.ndarray and observation.ndim == 1:
            return observation.tolist()  # type: ignore[no-any-return]
        found: list[float] = []
        for part in self._parts(observation):
            found += np.asarray(part).ravel().tolist()
        return found

    def rows(self, observations: Any, count: int) -> list[Any]:
        """The same for a vector environment, as arrays that stand side by side."""
        return [np.reshape(part, (count, -1)) for part in self._parts(observations)]

    def _parts(self, observation: Any) -> Iterator[Any]:
        for path in self._paths:
            part = observation
            for key in path:
                part = part[key]
            yield part


@dataclass(frozen=True)
class Unflatten:
    """Makes an action of its numbers."""

    space: Any

    def __call__(self, values: Sequence[float] | Any) -> Any:
        """`values` can also be an array with a row for each environment of a vector."""
        return self._take(self.space, np.asarray(values), 0)[0]

    def literal(self) -> Literal:
        """The action, with the place of each number standing for it."""
        return _literal(self.space, itertools.count())

    def _take(self, space: Any, values: Any, first: int) -> tuple[Any, int]:
        if (parts := parts_of(space)) is not None:
            taken = {}
            for key, part in parts:
                taken[key], first = self._take(part, values, first)
            return (taken if isinstance(space, Mapping) else tuple(taken.values())), first
        last = first + math.prod(space.shape)
        array = values[..., first:last].astype(space.dtype).reshape(values.shape[:-1] + space.shape)
        return (array if array.ndim or isinstance(space, spaces.Box) else int(array)), last


def _literal(space: Any, places: Iterator[int]) -> Literal:
    def nested(shape: tuple[int, ...]) -> Literal:
        if not shape:
            return {"argument": next(places)}
        return {"list": [nested(shape[1:]) for _ in range(shape[0])]}

    if (parts := parts_of(space)) is None:
        is_array = space.shape or isinstance(space, spaces.Box)
        return {"array": [space.dtype.name, nested(space.shape)]} if is_array else nested(())
    if isinstance(space, Mapping):
        return {"dict": [[literal(key), _literal(part, places)] for key, part in parts]}
    return {"tuple": [_literal(part, places) for _, part in parts]}
