"""A game that is a program. Its first argument names a fault, and its second the step of that."""

import json
import os
import subprocess
import sys
import time

FAULT, WHEN = [*sys.argv[1:], "", ""][:2]
HELLO = {
    "protocol": 2,
    "name": "walk",
    "idle": "Rest",
    "measures": {"Place": [0, 10], "Tired": "bool"},
    "actions": {"Leap": {}, "Walk": {"by": [-1, 2]}, "Rest": {}},
    "metrics": ["leaps"],
    "colour": "unknown fields are ignored",
}
ANSWERS = {
    "broken": '{"measures": {"Place": 1,, }}',
    "nan": '{"measures": {"Place": NaN, "Tired": true}, "reward": 0, "done": false}',
    "null": '{"measures": {"Place": null, "Tired": true}, "reward": null, "done": false}',
    "undeclared": '{"measures": {"Plaice": 1, "Tired": true}, "reward": 0, "done": false}',
    "missing": '{"measures": {"Place": 1}, "reward": 0, "done": false}',
    "unrewarded": '{"measures": {"Place": 1, "Tired": true}, "done": false}',
    "metric": '{"reward": 0, "done": true, "metrics": {"falls": 1}}',
    "twice": '{"measures": {"Place": 1, "Tired": true}, "reward": 0, "done": false}\n' * 2,
}


def misbehave():
    print("last words", file=sys.stderr, flush=True)
    if FAULT in ANSWERS:
        print(ANSWERS[FAULT], flush=True)
    if FAULT == "crash":
        os._exit(3)
    while FAULT.startswith("flood"):
        stream = sys.stderr if FAULT == "flood-log" else sys.stdout
        stream.write("x" * 5000 + ("" if FAULT == "flood-line" else "\n"))
    time.sleep(600)


helper = subprocess.Popen(["sleep", "600"], stdin=subprocess.DEVNULL)
with open("pids", "a") as pids, open("messages", "a", buffering=1) as messages:
    print(os.getpid(), helper.pid, file=pids, flush=True)
    if WHEN == "0":
        misbehave()
    sys.stdout.write(f"Engine 1.0\r\n\r\n\ufeff{json.dumps(HELLO)}\r\n")
    sys.stdout.flush()
    for count, line in enumerate(sys.stdin, 1):
        messages.write(line)
        if str(count) == WHEN:
            misbehave()
        message, answer = json.loads(line), {}
        if "reset" in message:
            place, steps, leaps, is_tired = message["reset"] % 3, 0, 0, False
            watched = message.get("watch")
        elif message["action"] == "Leap" and is_tired:
            answer = {"status": "failure"}
        else:
            gain = {"Leap": 3, "Rest": 0}.get(
                message["action"], message.get("numbers", {}).get("by")
            )
            if message["action"] == "Rest" and not message.get("resumed"):
                answer["status"] = "running"
            elif message["action"] != "Walk":
                is_tired = message["action"] == "Leap"
            gain += count % 7 if FAULT == "noisy" else 0
            place, steps, leaps = place + gain, steps + 1, leaps + (message["action"] == "Leap")
            answer |= {"reward": gain, "done": steps == 6}
            answer |= {"metrics": {"leaps": leaps}} if steps == 6 else {}
        answer |= {"frame": f"at {place}"} if watched else {}
        print(json.dumps({"measures": {"Place": place, "Tired": is_tired}} | answer), flush=True)
