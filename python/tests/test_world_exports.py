"""Random trees in random worlds send the same messages in each language as in Niwaki."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
import random_worlds

# Whether it has a map, whether its places are real, and its moves.
WORLDS = [
    (True, False, ["North", "South", "East", "West"]),
    (True, True, list(random_worlds.WAYS)),
    (True, False, ["East", "West"]),
    (False, True, list(random_worlds.WAYS)),
]
TREES = 8
HOSTS = {
    "python": (".py", [f"{sys.executable} host.py"]),
    "py_trees": ("_trees.py", [f"{sys.executable} host_trees.py"]),
    "javascript": (".js", ["node host.js"]),
    "lua": (".lua", ["luajit host.lua"]),
    "gdscript": (".gd", ["godot3-server -s host.gd"]),
    "c": (".c", ["gcc -std=c99 -Wall -Wextra -Werror host.c -o host -lm", "./host"]),
    "csharp": (".cs", ["mcs -out:host.exe *.cs", "mono host.exe"]),
}

# Gives the answers in turn, and logs each message after the status of its answer.
GAME = """cat greeting
while read -r message; do
    case $message in *reset*) exec 3< answers;; esac
    read -r status fields <&3
    case $status$message in 'failure{"action":"Wait"'*) status=success;; esac
    echo "$status $message" >> log
    echo "{\\"status\\":\\"$status\\",$fields"
done
"""


@pytest.fixture(scope="module")
def cases(built, tmp_path_factory):
    """A folder with each tree's exports, and for each tree the answers and Niwaki's next messages."""
    folder, random, found = tmp_path_factory.mktemp("worlds"), Random(1), []

    def niwaki(line):
        command = [built["niwaki"], *line.split(), "--game", "run:sh game.sh"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    (folder / "game.sh").write_text(GAME)
    for number, (has_map, is_real, ways) in enumerate(WORLDS * TREES):
        answers = list(random_worlds.answers(random, has_map, is_real, 60))
        lines = [f"{it.pop('status')} {json.dumps(it, ensure_ascii=False)[1:]}\n" for it in answers]
        (folder / "answers").write_text("".join(lines), encoding="utf-8")
        (folder / "greeting").write_text(json.dumps(random_worlds.greeting(has_map, ways)) + "\n")
        (folder / "log").write_text("")
        (folder / f"{number}.bt").write_text(random_worlds.tree(random, has_map))
        niwaki(f"eval {number}.bt --seeds 1 --threads 1")
        log = [it.split(" ", 1) for it in (folder / "log").read_text().splitlines()][: len(answers)]
        given = [
            answer | {"status": status, "is_first": answer is answers[0]}
            for answer, (status, _) in zip(answers[:-1], log, strict=False)
        ]
        # The second episode shows that a reset forgets the first.
        found.append((2 * given, 2 * [json.loads(message) for _, message in log[1:]]))
        for language, (ending, _) in HOSTS.items():
            shared = "--shared" * (language == "csharp")
            niwaki(
                f"export {number}.bt --to {language} --id Case{number} --out case{number}{ending} {shared}"
            )
        (folder / f"case{number}.txt").write_text("".join(calls(2 * given)), encoding="utf-8")
    (folder / "cases.json").write_text(json.dumps([answers for answers, _ in found]))
    return folder, [messages for _, messages in found]


def calls(answers):
    """What a host in C or C# does with the answers."""

    def call(letter, a=None, b=None, x=0, y=0, z=0):
        numbers = " ".join("NaN" if it is None else str(float(it)) for it in (x, y, z))
        return f"{letter} {(a or '').strip() or '_'} {b or '_'} {numbers}\n"

    for answer in answers:
        yield call("R") * answer["is_first"]
        if answer["status"] != "failure" or answer["is_first"]:
            yield call("P", None, None, *answer["at"])
            shown = answer.get("map", {"rows": []})
            for down, row in enumerate(shown["rows"]):
                for across, it in enumerate(row):
                    yield call("C", it, x=shown["x"] + across, y=shown["y"] + down)
            for kind, things in answer["things"].items():
                for thing in things:
                    yield call("T", kind, None, thing["x"], thing["y"], thing.get("id"))
                    for name, it in thing.items():
                        if it is not None:
                            yield (
                                call("W", name, it)
                                if isinstance(it, str)
                                else call("F", name, x=it)
                            )
            yield call("A", *answer["can"]) if "can" in answer else ""
        heat, ammo, sees, pose = answer["measures"].values()
        yield call("M", answer["status"], pose, heat, ammo, bool(sees))


def flat(message, has_structs):
    """One level of keys. In a struct a category is its index, and a thing is its x, its y and its id."""
    found = {
        "action": message["action"],
        "resumed": int("resumed" in message),
        "halted": message.get("halted", ""),
    }
    for name, value in message.get("numbers", {}).items():
        if isinstance(value, dict):
            own = {it: value.get(it, math.nan) for it in ("x", "y", "id")} if has_structs else value
            found |= {f"{name}.{key}": it for key, it in own.items()}
        elif isinstance(value, str) and has_structs:
            found[name] = (list(random_worlds.WAYS) if name == "way" else ["Low", "High"]).index(
                value
            )
        else:
            found[name] = value
    return found


@pytest.mark.parametrize("language", HOSTS)
def test_an_export_sends_what_niwaki_does(cases, language):
    (folder, expected), (ending, commands) = cases, HOSTS[language]
    if not shutil.which(commands[0].split()[0]):
        pytest.skip(f"it needs {commands[0].split()[0]}")
    # Every second part of a host is repeated for each tree.
    parts = (Path(__file__).parent / f"world_hosts/host{ending}").read_text().split("----\n")
    parts[1::2] = [
        "".join(it.replace("CASE", str(at)) for at in range(len(expected))) for it in parts[1::2]
    ]
    (folder / f"host{ending}").write_text("".join(parts))
    done = subprocess.run(
        " && ".join(commands),
        shell=True,
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr[:3000]
    printed = (json.loads(it[1:]) for it in done.stdout.splitlines() if it.startswith(":"))
    has_structs = language in ("c", "csharp")
    for number, messages in enumerate(expected):
        for step, message in enumerate(messages):
            own = next(printed)
            if has_structs:
                own |= {key: float(own[key]) for key in list(own)[3:]}
            # Lua and Godot print fewer digits.
            wanted = pytest.approx(flat(message, has_structs), abs=1e-5, nan_ok=True)
            assert (own if has_structs else flat(own, False)) == wanted, (
                number,
                step,
                (folder / f"{number}.bt").read_text(),
            )
    for feature in ["Move", "Dash", "Throw", "Wait", "resumed", "halted", "Leap", "Mood"]:
        assert json.dumps(expected).count(feature) > 10, feature


def test_an_export_carries_only_what_its_tree_uses(built, tmp_path):
    (tmp_path / "greeting").write_text(json.dumps(random_worlds.greeting(True, ["East"])) + "\n")

    def export(tree, language="lua"):
        (tmp_path / "tree.bt").write_text(f"selector {{ {tree} Wait }}")
        line = [
            built["niwaki"],
            "export",
            "tree.bt",
            "--to",
            language,
            "--game",
            "run:cat greeting -",
        ]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    assert "see_player" not in export("sequence { Sees Move(East) }")
    boxes = export("sequence { any(Lava, x: 1) Move(East) }")
    assert "count_things" in boxes and "count_steps" not in boxes and "Grunt" not in boxes
    assert "count_steps" in export("go_to(Coin)") and "flee_from" not in export("go_to(Coin)")
    assert "BehaviorTree.CPP has no equal for `go_to(Coin)`" in export("go_to(Coin)", "btcpp")
