"""Numbers as users give them: Python's, NumPy's, or arrays of one element."""

import operator
from typing import Any


def plain(value: Any) -> Any:
    """Python's own number for one of NumPy's, which cannot overflow. Anything else stays as it is."""
    return value.item() if getattr(value, "size", None) == 1 else value


def whole(value: Any) -> int:
    """The value as an `int`. It raises `TypeError` unless it is a whole number."""
    return operator.index(plain(value))
