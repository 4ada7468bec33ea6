"""Ids of environments with keyword arguments, as in `FrozenLake-v1(is_slippery=False)`."""

import ast
from typing import Any


def split_options(address: str) -> tuple[str, dict[str, Any]]:
    """The id, and its keyword arguments, which are Python literals."""
    name, bracket, rest = address.strip().partition("(")
    if not bracket:
        return name, {}
    try:
        call = ast.parse(f"make({rest}", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
            return name.strip(), {str(it.arg): ast.literal_eval(it.value) for it in call.keywords}
    except (SyntaxError, ValueError):
        pass
    raise ValueError(f"write its options as in `{name}(map_name='8x8', is_slippery=False)`")
