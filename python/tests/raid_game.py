"""A game of two sides and one move each, in which `Loot` scores more but loses to `Fight`. Its arguments name its metrics."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "niwaki"))
from serve import serve

GREETING = {
    "sides": 2,
    "slots": 16,
    "idle": "Loot",
    "measures": {"Rain": "bool"},
    "actions": {"Loot": {}, "Fight": {}},
    "metrics": sys.argv[1:],
}


class Raid:
    def __init__(self, seed):
        self.rain, self.fights = seed % 3 == 0, []

    def observe(self):
        side = len(self.fights) % 2
        return {"agent": side, "side": side, "measures": {"Rain": self.rain}}

    def act(self, message):
        self.fights.append(message["action"] == "Fight")
        if len(self.fights) < 2:
            return {"reward": 0, "done": False}
        lead = self.fights[0] - self.fights[1]
        metrics = dict(zip(sys.argv[1:], [int(lead > 0), int(lead < 0)], strict=True))
        return {"reward": -2 * lead, "done": True, "metrics": metrics}


serve(GREETING, Raid)
