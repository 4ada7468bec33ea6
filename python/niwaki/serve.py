"""The serving loop of a game for Niwaki, in Python. Import it, or copy it: it stands alone."""

import json
import sys
from collections.abc import Callable
from typing import Any, Protocol

Fields = dict[str, Any]


class Episode(Protocol):
    """One episode of a game."""

    def observe(self) -> Fields:
        """Returns "measures", and with several agents "agent" and "side" too."""

    def act(self, message: Fields) -> Fields:
        """Does the message's "action", and returns "reward" and "done", or "status": "failure"."""

    def picture(self) -> str | None:
        """Returns some lines of text, for replays."""


def serve(greeting: Fields, start: Callable[[int], Episode]) -> None:
    """Answers messages until the input ends. `start` makes the episode of a seed."""
    slots: dict[int, tuple[Episode, bool]] = {}

    def answer(message: Fields) -> Fields:
        slot = message.get("slot", 0)
        if "reset" in message:
            slots[slot] = start(message["reset"]), "watch" in message
        game, is_watched = slots[slot]
        result = ({} if "reset" in message else game.act(message)) | game.observe()
        return result | {"frame": game.picture()} if is_watched else result

    print(json.dumps({"protocol": 2} | greeting), flush=True)
    for line in sys.stdin:
        message = json.loads(line)
        batch = message.get("batch")
        result = answer(message) if batch is None else {"batch": [answer(it) for it in batch]}
        print(json.dumps(result), flush=True)
