import importlib
import json
import math
from pathlib import Path

PARAMETERS = {"Wait": [], "Dash": ["power"], "Move": ["way"], "Throw": ["speed", "target", "arc"]}


def play(policy, status, answers):
    halts = []

    def method(action):
        def send(*arguments):
            *numbers, resumed = arguments
            message = {
                "action": action,
                "numbers": dict(zip(PARAMETERS[action], numbers, strict=True)),
            }
            message |= {"halted": halts.pop()} if halts else {}
            print(":" + json.dumps(message | {"resumed": True} if resumed else message))
            answers.pop(0)
            if not answers or answers[0]["is_first"]:
                return status.RUNNING
            # After a failure the tick goes on, with that answer's measures.
            measures = answers[0]["measures"]
            unknown = [it for it in ("Heat", "Ammo") if measures[it] is None]
            policy.measures = measures | dict.fromkeys(unknown, math.nan)
            return status(answers[0]["status"].replace("success", "acted"))

        return send

    policy.on_halt = halts.append
    for action in PARAMETERS:
        setattr(policy, f"do_{action.lower()}", method(action))
    while answers:
        left, answer = len(answers), answers[0]
        if answer["is_first"]:
            policy.reset(1)
        policy.tick(answer["measures"], answer)
        assert len(answers) < left, "the tick has taken no action"


for number, given in enumerate(json.loads(Path("cases.json").read_text())):
    module = importlib.import_module(f"case{number}_trees")
    play(getattr(module, f"Case{number}")(), module.Status, given)
