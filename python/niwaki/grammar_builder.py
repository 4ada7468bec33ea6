"""Writes a grammar of the papers' shape for a user's leaves."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence

from niwaki.task_leaves import Leaf

_BLOCKS = """\
# Behaviour blocks in order of priority, then a default action.
# Each marked segment starts with the codon that asks for one more block, so crossover moves whole
# blocks and can change their number. Repeating an alternative makes it more likely.

<tree>   ::= "selector { " <GEXOMarker> <first> "}"
<first>  ::= <blocks> | <blocks> | <blocks>
<more>   ::= <blocks> | <blocks> | <step>
<blocks> ::= <block> <GEXOMarker> <more>

<block>  ::= "sequence { " [1:2]<when> <body> "} "
<body>   ::= <step> | <step> | <step> | <step> | <step> | <step>
           | <steps> | <filter> " { " <steps> "} "
<filter> ::= "loop " <times> | "non" | "until_fails_limited " <times>
<times>  ::= 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10
<steps>  ::= [1:5]<step>
<step>   ::= <action> " "
<when>   ::= <condition> " "
"""


def build_grammar(leaves: Sequence[Leaf]) -> str:
    """The BNF. Every condition can be asked both ways, and a threshold is one codon."""
    conditions, numbers = [], []
    for leaf in leaves:
        if leaf.kind == "condition":
            conditions += [f'"{leaf.name}"', f'"non {{ {leaf.name} }}"']
        elif leaf.thresholds:
            rule = f"{leaf.name}-number"
            conditions.append(f'"{leaf.name}(" <{rule}> ")"')
            numbers.append(_rule(rule, map(repr, leaf.thresholds)))
    actions = (f'"{leaf.name}"' for leaf in leaves if leaf.kind == "action")
    choices = "\n         | ".join(conditions)
    rules = [_BLOCKS, _rule("action", actions), f"<condition> ::= {choices}", *numbers]
    return "\n".join(rules) + "\n"


def _rule(name: str, alternatives: Iterable[str]) -> str:
    text = f"<{name}> ::= {' | '.join(alternatives)}"
    return textwrap.fill(
        text, 100, subsequent_indent=" " * 9, break_long_words=False, break_on_hyphens=False
    )
