"""Tells from random play where the player is, how it moves, and what stands in its way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from niwaki.masks import with_masks
from niwaki.random_play import RandomPlayer
from niwaki.worlds import Place

EPISODES = 20
STEPS = 100
MAX_PLAYER_CELLS = 9
# A player is followed in at least the first share of the steps. Below the second, it may be a thing
# that passes through a scrolling view.
FOLLOWED_SHARES = (0.5, 0.9)
# How much more often a step must follow one action than the others, to be that action's move.
MIN_LEAD = 0.25
MIN_MOVES_SEEN = 5
MIN_DEFEATS_SEEN = 3


class Step(NamedTuple):
    """An action, with what was seen before and after it."""

    before: Any
    action: Any
    after: Any
    reward: float
    is_terminal: bool

    def mapped(self, change: Callable[[Any], Any]) -> Step:
        return self._replace(before=change(self.before), after=change(self.after))


class Motion(NamedTuple):
    """Where the player was before a step, and how far it went. Either may be unknown."""

    start: Place | None
    by: Place | None


class Player(NamedTuple):
    channel: int | None
    """The one that marks it, if any does."""
    place: Place | None
    """Its fixed place, in a view that scrolls."""
    moves: dict[int, Place]
    solid: list[int]
    """The channels that it cannot enter, or only to lose."""


def play(env: Any, select: Callable[[Any], Any]) -> list[Step]:
    """Some random episodes, with what `select` copies out of each observation."""
    env, player, steps = with_masks(env), RandomPlayer(env.action_space), []
    for seed in range(EPISODES):
        observation, info = env.reset(seed=seed)
        before = select(observation)
        for _ in range(STEPS):
            action = player(observation, info)
            observation, reward, terminated, truncated, info = env.step(action)
            after = select(observation)
            steps.append(Step(before, action, after, float(np.sum(reward)), bool(terminated)))
            before = after
            if terminated or truncated:
                break
    return steps


def in_grid(steps: Sequence[Step], actions: Sequence[int]) -> Player | None:
    """The arrays of `steps` have a channel of flags for each kind, and one for blank cells."""
    if not actions:
        return None
    seen = np.array([it.before for it in steps])
    sizes = seen.sum(axis=(1, 2))
    small = np.flatnonzero(np.median(sizes, axis=0) <= MAX_PLAYER_CELLS).tolist()
    small.sort(key=lambda it: np.median(sizes[:, it]))
    followed = {it: [_motion(step, it) for step in steps] for it in small}
    players = [player_of(it, None, steps, motions, actions) for it, motions in followed.items()]
    best = max(players, key=lambda it: len(it.moves), default=None)
    best = best if best and best.moves else None

    row, column = (it // 2 for it in seen.shape[1:3])
    is_marker = seen[:, row, column].all(axis=0) & (sizes == 1).all(axis=0)
    # With one thing in the centre and one that moves, scrolling cannot be told from walking.
    may_scroll = is_marker.any() and np.count_nonzero(sizes.any(axis=0)) > 3
    if best and not may_scroll and (sizes[:, best.channel] > 0).mean() >= FOLLOWED_SHARES[1]:
        return best
    motions = [Motion((column, row), _scroll(it, ~is_marker)) for it in steps]
    marker = int(is_marker.argmax()) if is_marker.any() else None
    scrolling = player_of(marker, (column, row), steps, motions, actions)
    return scrolling if len(scrolling.moves) > 1 else best


def player_of(
    channel: int | None,
    place: Place | None,
    steps: Sequence[Step],
    motions: Sequence[Motion],
    actions: Sequence[int],
) -> Player:
    moves = find_moves(steps, motions, actions)
    solid = _blocking(steps, motions, moves) if moves else []
    return Player(channel, place, moves, [it for it in solid if it != channel])


def _motion(step: Step, channel: int) -> Motion:
    """That of a channel's first cell, if all its cells move alike."""
    start, end = (np.argwhere(it[..., channel])[:, ::-1] for it in (step.before, step.after))
    if not len(start):
        return Motion(None, None)
    x, y = start[0].tolist()
    if start.shape != end.shape or np.ptp(end - start, axis=0).any():
        return Motion((x, y), None)
    right, down = (end[0] - start[0]).tolist()
    return Motion((x, y), (right, down))


def _scroll(step: Step, channels: Any) -> Place:
    """The step of the viewer that best explains how those channels have changed."""
    before, inner = step.before[..., channels], step.after[1:-1, 1:-1, channels]
    height, width = inner.shape[:2]

    def mismatch(by: tuple[int, int]) -> int:
        return int(np.count_nonzero(before[1 + by[1] :, 1 + by[0] :][:height, :width] != inner))

    shifts = [(x, y) for x, y in product((0, -1, 1), repeat=2)]
    return min(sorted(shifts, key=np.count_nonzero), key=mismatch)


def find_moves(
    steps: Sequence[Step], motions: Sequence[Motion], actions: Sequence[int]
) -> dict[int, Place]:
    """The step of each action that moves the player."""
    pairs = zip(steps, motions, strict=True)
    counts = Counter((int(step.action), it.by) for step, it in pairs if it.by is not None)
    if counts.total() < FOLLOWED_SHARES[0] * len(steps):
        return {}
    totals = Counter(action for action, _ in counts.elements())
    moves = {}
    for (action, by), count in reversed(counts.most_common()):
        by_others = sum(counts[other, by] for other in totals) - count
        lead = count / totals[action] - by_others / max(1, counts.total() - totals[action])
        if by != (0, 0) and lead >= MIN_LEAD and count >= MIN_MOVES_SEEN and action in actions:
            moves[action] = by
    return moves


def _defeats(steps: Sequence[Step]) -> list[bool]:
    """Whether each step loses the game.

    An end is a defeat if it pays less than a usual step. Where steps cost nothing, so is one that
    pays no more, unless another end is worse.
    """
    usual = float(np.median([it.reward for it in steps]))
    worst = min((it.reward for it in steps if it.is_terminal), default=usual)
    return [
        it.is_terminal and (it.reward < usual or 0 <= it.reward == usual == worst) for it in steps
    ]


def cell_ahead(step: Step, motion: Motion, moves: Mapping[int, Place]) -> tuple[int, int] | None:
    """The row and the column that a step's action leads to, if it is a move within the grid."""
    if motion.start is None or (move := moves.get(int(step.action))) is None:
        return None
    x, y = int(motion.start[0] + move[0]), int(motion.start[1] + move[1])
    return (y, x) if 0 <= y < step.before.shape[0] and 0 <= x < step.before.shape[1] else None


def _blocking(
    steps: Sequence[Step], motions: Sequence[Motion], moves: Mapping[int, Place]
) -> list[int]:
    """The channels that the player has often tried to enter, and never has without losing."""
    tried, lost, entered = np.zeros((3, steps[0].before.shape[2]))
    for step, motion, is_lost in zip(steps, motions, _defeats(steps), strict=True):
        if cell := cell_ahead(step, motion, moves):
            # A player that stays, or slips another way, has not got in.
            missed = {(0, 0), *moves.values()} - {moves[int(step.action)]}
            tried += step.before[cell]
            lost += step.before[cell] & is_lost
            entered += step.before[cell] & (not is_lost and motion.by not in missed)
    is_tested = (tried >= MIN_MOVES_SEEN) | (lost >= MIN_DEFEATS_SEEN)
    return [int(it) for it in np.flatnonzero(is_tested & (entered == 0))]
