"""A game of protocol 2 for two agents. Its argument is JSON, with fields that replace its own."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "niwaki"))
from serve import serve

CHANGES = json.loads(sys.argv[1])
GREETING = {
    "idle": "Wait",
    "measures": {"Turn": {"whole": [0, 7]}, "Stance": ["Standing", "Crouching"]},
    "actions": {"Charge": {}, "Throw": {"far": [0, 9], "count": {"whole": [1, 3]}}, "Wait": {}},
}


class Relay:
    def __init__(self, seed):
        self.seed, self.turn = seed, 0

    def observe(self):
        measures = {"Turn": self.turn, "Stance": ["Standing", "Crouching"][self.turn >= 4]}
        changes = CHANGES.get("answer", {}) if self.turn == 3 else {}
        return {"agent": "ab"[self.turn % 2], "measures": measures} | changes

    def act(self, message):
        if "log" in CHANGES:
            print(json.dumps(message), file=LOG)
        self.turn += 1
        numbers = message.get("numbers", {"far": 0, "count": 0})
        reward = numbers["count"] - abs(numbers["far"] - self.seed % 3 - self.turn)
        status = {"status": "running"} if message["action"] == "Charge" else {}
        return {"reward": reward, "done": self.turn == 8} | status

    def picture(self):
        return f"turn {self.turn}"


with open(CHANGES.get("log", "/dev/null"), "a", buffering=1) as LOG:
    if "line" in CHANGES:
        print(json.dumps({"protocol": 2, "slots": 4} | GREETING), flush=True)
        input()
        print(json.dumps(CHANGES["line"]), flush=True)
    serve(GREETING | CHANGES.get("greeting", {}), Relay)
