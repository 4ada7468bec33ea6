"""Leaves in the form that the native code runs."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from niwaki.spaces import Unflatten

Parameter = tuple[str, float, float, bool]
"""A name, the ends of a range, and whether its numbers are whole."""


@dataclass(frozen=True)
class Element:
    """A measure that is one of the observation's numbers. The native code reads it directly."""

    flatten: Any
    place: int
    is_also_flag: bool = False
    """Whether trees can use its name as a condition, as those that earlier releases evolved may."""

    def __call__(self, observation: Any) -> Any:
        return self.flatten(observation)[self.place]


@dataclass(frozen=True)
class Numbers:
    """An action that takes numbers from the tree. `make` turns their list into its value."""

    make: Unflatten
    parameters: Sequence[Parameter]
    recorded_names: Sequence[str] = ()
    """What runs record as the names of the parameters, if not their own."""

    def rest(self) -> list[float]:
        """The numbers that are nearest to 0."""
        return [min(max(0.0, low), high) for _, low, high, _ in self.parameters]


Function = tuple[Callable[..., Any], bool]
"""A function of the observation, and whether it takes `info` too."""


class MeasureCode(NamedTuple):
    """A measure, for the native code. Without thresholds it is true or false."""

    name: str
    meaning: str
    thresholds: Sequence[float]
    read: Function | int
    is_whole: bool = False
    """If so, the thresholds are the ends of its range."""
    categories: Sequence[str] = ()
    alias: str | None = None
    is_also_flag: bool = False


class ActionCode(NamedTuple):
    """An `Action`, for the native code."""

    name: str
    meaning: str
    value: Function
    steps: int | None
    until: Function | None
    requires: Function | None
    is_in_grammar: bool = True
    parameters: Sequence[Parameter] = ()
    halt: Function | None = None
    alias: str | None = None
    is_maskable: bool = False
    """Whether it fails when a mask forbids its value."""
    constant: int | None = None
    """What `value` gives, if that is always this number."""


def summary(source: Any) -> str:
    """The first line of a function's docstring."""
    text = inspect.getdoc(source) if inspect.isfunction(source) else None
    return (text or "").partition("\n")[0].rstrip(".")


def function(source: Any) -> Function:
    """A user's function, or one that gives a constant."""
    if not callable(source):
        # An environment may clip or scale an array in place.
        return (lambda _: source) if type(source) is int else (
            lambda _: copy.deepcopy(source)
        ), False
    try:
        _, *others = inspect.signature(source).parameters.values()
    except (TypeError, ValueError):
        return source, False
    for place, it in enumerate(others):
        is_required = it.default is it.empty and it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
        if place == 0 and is_required and it.kind != it.KEYWORD_ONLY:
            return source, True
        if it.name == "info" and (is_required or it.default is None):
            return (lambda seen, info: source(seen, info=info)), True
    return source, False
