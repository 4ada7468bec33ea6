import importlib
import json
from pathlib import Path

for number, answers in enumerate(json.loads(Path("cases.json").read_text())):
    policy = getattr(importlib.import_module(f"case{number}"), f"Case{number}")()
    for answer in answers:
        if answer["is_first"]:
            policy.reset(1)
        print(":" + json.dumps(policy.tick(answer["measures"], answer["status"], answer)))
