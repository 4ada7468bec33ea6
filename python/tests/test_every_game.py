"""The same command lines, on the platformer, a game in Rust, a game in Python and a program."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

SMALL = "--search ga --population 8 --schedule change1"
WALK = Path(__file__).with_name("program_game.py")
POLE = """
import pathlib
import niwaki

pathlib.Path(__file__).with_name("imported").touch()
task = niwaki.GymTask(
    "CartPole-v1",
    {"Spin": niwaki.Threshold(lambda seen: seen[3], -1, 1), "Leaning": lambda seen: seen[2] > 0},
    {"Left": 0, "Right": 1},
    max_steps=40,
    processes=1,
)
"""


@dataclass
class Player:
    program: Path
    condition: str
    actions: tuple[str, str]
    game: str = ""
    own: str = ""

    @property
    def tree(self):
        return f"selector {{ sequence {{ {self.condition} {self.actions[0]} }} {self.actions[1]} }}"

    def run(self, line, game=True):
        words = [*line.split(), *(self.game.split() if game else ())]
        if words[0] in ("evolve", "eval", "explain", "prune") and self.own:
            words += ["--settings", "own.toml"]
        env = os.environ | {"NIWAKI_PYTHON": sys.executable}
        return subprocess.run(
            [self.program, *words], capture_output=True, text=True, env=env, check=False
        )

    def text(self, line, game=True):
        done = self.run(line, game)
        errors = [it for it in done.stderr.splitlines() if not it.startswith("note: the idle")]
        assert (done.returncode, errors) == (0, [])
        return done.stdout

    def json(self, line, game=True):
        return json.loads(self.text(f"{line} --json", game))

    def refusal(self, line, game=True):
        done = self.run(line, game)
        assert done.returncode in (1, 2) and not done.stdout
        return done.stderr


@pytest.fixture(params=["platformer", "snake", "python", "program"])
def game(request, built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    short = 'length = 60\ntime_limit = 5\ndifficulties = "0"\n'
    player = {
        "platformer": Player(
            built["niwaki"], "ObstacleAhead", ("JumpRight", "RunRight"), own=short
        ),
        "snake": Player(built["snake"], "FoodRight", ("GoRight", "GoAhead")),
        "python": Player(built["niwaki"], "SpinAbove(0)", ("Right", "Left"), "--game pole.py"),
        "program": Player(built["niwaki"], "Tired", ("Rest", "Leap"), "--game run:./walk"),
    }[request.param]
    for name, text in {"pole.py": POLE, "own.toml": player.own, "tree.bt": player.tree}.items():
        Path(name).write_text(text)
    Path("walk").write_text(f"#!{sys.executable} -S\n{WALK.read_text()}")
    Path("walk").chmod(0o755)
    return player


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_run_is_evolved_resumed_scored_and_reported(game):
    whole = game.json(f"evolve --out whole {SMALL} --evaluations 64")
    game.text(f"evolve --out parts {SMALL} --evaluations 32")
    assert game.json("resume parts --evaluations 64") == whole | {"directory": "parts"}
    assert files("parts") == files("whole")
    assert game.json("eval whole/best.bt")["mean_score"] == whole["test_score"]
    done = game.run("report whole", game=False)
    assert done.returncode == 0 and ("give `--game`" in done.stderr) == bool(game.game)
    assert Path("whole/report/index.html").exists()


def test_a_runs_trees_are_shown_without_its_game(game, built):
    run = game.json(f"evolve --out run {SMALL} --evaluations 16")
    Path("imported").unlink(missing_ok=True)
    plain = Player(built["niwaki"], "", ("", ""))
    assert plain.json("show run/pruned.bt")["tree"] == run["pruned_tree"]
    assert "<svg" in plain.text("export run/best.xml --to svg")
    if not game.own:
        assert "--game" in plain.refusal("resume run")
    assert not Path("imported").exists()


def test_a_tree_is_explained_pruned_and_watched(game):
    found = game.json("explain tree.bt --seeds 1-3")
    assert found["mean_score"] == game.json("eval tree.bt --seeds 1-3")["mean_score"]
    assert [block["fired"] > 0 for block in found["blocks"]] == [True, True]
    Path("padded.bt").write_text(game.tree[:-1] + f"loop 3 {{ {game.actions[0]} }} }}")
    pruned = game.json("prune padded.bt --seeds 1-3")
    # Any action of a program may fail, so there the rule behind it is not known to be unreachable.
    assert ("loop" in pruned["tree"]) == ("run:" in game.game)
    assert game.actions[1] in pruned["tree"]
    assert pruned["after"]["mean_score"] >= found["mean_score"]
    game.text("watch tree.bt --seed 2 --to 5")
    assert game.actions[0] in Path("replay.html").read_text(encoding="utf-8")


def test_leaves_and_the_grammar_are_printed(game):
    assert set(game.actions) <= {leaf["name"] for leaf in game.json("leaves")}
    Path("own.bnf").write_text(game.text("grammar"))
    line = f"evolve {SMALL} --evaluations 16 --out"
    assert game.json(f"{line} a --grammar own.bnf")["tree"] == game.json(f"{line} b")["tree"]


def test_a_study_compares_searches(game):
    study = 'search = ["ga", "random"]\npopulation = 8\nevaluations = 96\nruns = 2\n'
    Path("study.toml").write_text(game.own + study)
    systems = game.json("study study.toml --out study")["systems"]
    assert [(it["name"], it["runs"]) for it in systems] == [("ga", 2), ("random", 2)]
    alone = game.json("evolve --out run --search random --population 8 --evaluations 96 --seed 2")
    assert alone["test_score"] == systems[1]["test_scores"][1]


def test_own_subtrees_serve_trees_and_grammars(game):
    Path("mine.bt").write_text(f'define Mine "my way" {{ {game.tree} }}')
    Path("both.bt").write_text(Path("mine.bt").read_text() + "\nsequence { Mine }")
    Path("mine.bnf").write_text('<tree> ::= "selector { Mine }" | "sequence { Mine }"')
    expected = game.json("eval tree.bt")["mean_score"]
    assert game.json("eval both.bt")["mean_score"] == expected
    game.text(f"evolve --out run {SMALL} --evaluations 16 --define mine.bt --grammar mine.bnf")
    Path("mine.bt").unlink()
    assert game.json("resume run --evaluations 32")["test_score"] == expected
    assert game.json("eval run/best.bt")["mean_score"] == expected


def test_the_test_seeds_are_a_setting(game):
    run = game.json(f"evolve --out run {SMALL} --evaluations 16 --test-seeds 2-4")
    assert game.json("eval run/best.bt --seeds 2-4")["mean_score"] == run["test_score"]
    assert "test set" in game.refusal("prune run/best.bt --seeds 3")


def test_faults_are_named_and_leave_nothing(game):
    Path("bad.bt").write_text(f"sequence {{\n {game.actions[0]}x }}")
    assert "bad.bt:2:2" in game.refusal("eval bad.bt")
    assert "`guided` does not apply" in game.refusal("evolve --out run --search random --guided")
    assert not Path("run").exists()
