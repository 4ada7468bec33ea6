"""Completes a task's leaves from a first look at its environment."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from niwaki.masks import FirstAllowed, find_mask, with_masks
from niwaki.task_episodes import open_env
from niwaki.task_leaves import Leaves
from niwaki.worlds import World

if TYPE_CHECKING:
    from niwaki.masked_spaces import Masks


def leaves_of(
    make_env: Callable[[], Any], conditions: Any, actions: Any, idle: Any, world: World | None
) -> tuple[Leaves, Any]:
    """The leaves, and the open environment. What is not given as a dict comes from the spaces."""
    is_complete = not any(map(_is_derived, (conditions, actions)))
    with ExitStack() as unless_done:
        try:
            env = open_env(make_env)
            unless_done.callback(getattr(env, "close", lambda: None))
            # A reset may also set the spaces.
            mask = find_mask(*with_masks(env).reset(seed=0))
        except Exception:
            if not is_complete:
                raise
            # Its policies need no environment, and playing raises this again.
            return Leaves.named(conditions, actions, {}, idle, None, world), None
        masks = None
        if mask is not None:
            from niwaki.masked_spaces import Masks

            masks = Masks.of(getattr(env, "action_space", None), mask)
        if is_complete:
            leaves = Leaves.named(conditions, actions, {}, idle, masks, world)
        else:
            leaves = _derived(env, conditions, actions, idle, masks, world)
        unless_done.pop_all()
    return leaves, env


def _is_derived(given: Any) -> bool:
    return given is None or isinstance(given, list | tuple)


def _derived(
    env: Any, conditions: Any, actions: Any, idle: Any, masks: Masks | None, world: World | None
) -> Leaves:
    if not (hasattr(env, "observation_space") and hasattr(env, "action_space")):
        raise TypeError(
            "the environment has no spaces, so give `conditions` and `actions` as dicts"
        )
    from niwaki.random_play import RandomPlayer, sample
    from niwaki.task_derived import derive_actions, derive_conditions, derive_world

    player, aliases = RandomPlayer(env.action_space), dict[str, str]()
    if has_derived_actions := _is_derived(actions):
        actions = derive_actions(env, actions, aliases)
    if conditions is None and world is None:
        world, usual_idle = derive_world(env, actions)
        idle = usual_idle if idle is None and has_derived_actions else idle
    if _is_derived(conditions):
        play = partial(sample, env, player, masks=masks)
        conditions = derive_conditions(env, conditions, aliases, play, world is not None)
    masks = masks or player.masks
    if masks and has_derived_actions and idle is None:
        first = next(iter(actions.values()))
        idle = FirstAllowed(first) if isinstance(first, int) else None
    return Leaves.named(conditions, actions, aliases, idle, masks, world)
