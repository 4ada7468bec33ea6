"""Why a tree loses, whether a change has helped, and requirements."""

import csv
import json
import shlex
import shutil
import statistics
import subprocess
from pathlib import Path

import gymnasium
import pytest

import niwaki

DUNGEON = Path(__file__).parents[2] / "examples/dungeon"
GAME = "run:node game.js"


@pytest.fixture
def run(built, tmp_path, monkeypatch):
    if not shutil.which("node"):
        pytest.skip("it needs node")
    shutil.copytree(DUNGEON.parent / "serve", tmp_path / "serve")
    monkeypatch.chdir(shutil.copytree(DUNGEON, tmp_path / "dungeon"))

    def run(line, status=0, game=("--game", GAME)):
        command = [built["niwaki"], *shlex.split(line), *game]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout) if "--json" in line else done.stdout + done.stderr

    return run


def episodes(run, tree):
    run(f"eval {tree} --seeds 1-40 --out episodes.csv")
    with open("episodes.csv", newline="") as file:
        return list(csv.DictReader(file))


def test_differences_are_paired_seed_by_seed(run):
    Path("new.bt").write_text(Path("hand-written.bt").read_text().replace("<= 6", "<= 1"))
    found = run("eval new.bt --against hand-written.bt --seeds 1-40 --json")["against"]
    both = list(zip(episodes(run, "new.bt"), episodes(run, "hand-written.bt"), strict=True))
    assert [it["name"] for it in found] == ["score", "escaped"]
    for it in found:
        gains = [float(new[it["name"]]) - float(old[it["name"]]) for new, old in both]
        assert it["difference"] == pytest.approx(statistics.mean(gains))
        assert it["standard_error"] == pytest.approx(statistics.stdev(gains) / 40**0.5)
    assert found[0]["difference"] < 0
    assert niwaki.compare("new.bt", "hand-written.bt", range(1, 41), game=GAME) == found


def test_a_requirement_gets_the_seeds_that_it_needs_and_sets_the_status(run):
    [easy] = run("eval hand-written.bt --seeds 1 --require score>0 --json")["requirements"]
    assert (easy["met"], easy["certain"], easy["seeds"]) == (True, False, 1)
    [near] = niwaki.require("hand-written.bt", "escaped<0.999", game=GAME)
    [far] = niwaki.require("hand-written.bt", "escaped>0.1", game=GAME)
    assert near["met"] and far["met"] and far["certain"] and near["seeds"] > far["seeds"] == 50
    text = run("eval hand-written.bt --require escaped>0.1 --require score>1000", status=3)
    assert "escaped>0.1 is met" in text and "score>1000 is NOT met" in text
    assert "did you mean `escaped`" in run("eval hand-written.bt --require escape>0", status=1)


def test_losses_are_grouped_by_their_ending_and_their_commands_run(run):
    Path("torn.bt").write_text(
        "selector { sequence { (Rat.Distance <= 1) (Hp > 6) Attack(Rat) }"
        " sequence { (change(Player.X) > 0) Move(West) } Move(East) Move(West) Wait }"
    )
    found = run("losses torn.bt --seeds 1-40 --where escaped<1 --json")
    assert sum(it["count"] for it in found["groups"]) == len(found["losses"]) == 40
    causes = {(it["outcome"], it["block"], it["dithered_with"]) for it in found["groups"]}
    assert ("out of time", 2, 3) in causes and "killed by a rat" in {it[0] for it in causes}
    worst = found["losses"][0]
    assert worst["score"] == min(float(it["score"]) for it in episodes(run, "torn.bt"))
    assert f"{worst['tick']} ticks" in run(worst["watch"].removeprefix("niwaki"), game=())
    assert "dithering between blocks 2 and 3" in run("losses torn.bt --where escaped<1")
    assert len(niwaki.losses("torn.bt", range(1, 41), game=GAME)["losses"]) == 8


def test_a_greeting_gives_meanings_and_a_tree_without_its_game_asks_for_that(run):
    meanings = {it["name"]: it["meaning"] for it in run("leaves --json") if it["meaning"]}
    assert meanings["HasKey"] == "the hero carries the key"
    assert meanings["Attack(Rat)"] == "hits a rat that is one step away"
    assert "name its game with `--game`" in run("show hand-written.bt", status=1, game=())


class Named(gymnasium.Wrapper):
    def step(self, action):
        seen, *rest, _ = self.env.step(action)
        return seen, *rest, {"outcome": "fell left" if seen[2] < 0 else "fell right"}


def test_a_gymnasium_task_names_its_endings_in_info():
    task = niwaki.GymTask(
        lambda: Named(gymnasium.make("CartPole-v1")),
        {"Leans": lambda it: it[2] + it[3] > 0},
        {"Left": 0, "Right": 1},
        processes=1,
    )
    good = "selector { sequence { Leans Right } Left }"
    [group] = task.losses("Left", range(1, 6), where="score<100")["groups"]
    assert (group["outcome"], group["count"]) == ("fell right", 5)
    assert task.compare(good, "Left", range(1, 6))[0]["difference"] > 100
    assert [it["met"] for it in task.require("Left", "score<20", "steps>20")] == [True, False]


def edit_game(*replacements):
    text = Path("game.js").read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    Path("game.js").write_text(text)


def files(directory):
    return {
        it.name: it.read_bytes()
        for it in Path(directory).iterdir()
        if it.is_file() and it.name != ".lock"
    }


NEW_MEASURE = (
    ('HasKey: "bool" }', 'HasKey: "bool", Turn: [0, 200] }'),
    ("HasKey: hasKey }", "HasKey: hasKey, Turn: this.turn }"),
)
NEW_NAME = [("Attack", "Strike")]
SEARCHES = [
    "",
    "--search ga --population 20",
    "--search map-elites --traits escaped,Wait",
    "--aim Wait<0.5",
]


@pytest.mark.parametrize("search", SEARCHES)
def test_a_run_is_carried_over_a_changed_game_and_the_old_one_is_kept(run, search):
    edit_game(("actions: { Wait: {},", "actions: { Wait: {}, Sing: {},"))
    run(f"evolve --start-from hand-written.bt --evaluations 300 --max-steps 40 {search} --out run")
    old, rows = files("run"), Path("run/generations.csv").read_text().count("\n")
    edit_game(
        *NEW_MEASURE,
        *NEW_NAME,
        ("[0, 8]", "[0, 9]"),
        ('["escaped"]', '["fled", "escaped"]'),
        ("Wait", "Rest"),
    )
    edit_game(("{ escaped:", "{ fled: 0, escaped:"))

    refusal = run("resume run", status=1)
    for change in [
        "the action Attack is gone",
        "the action Strike is new",
        "the measure Turn is new",
    ]:
        assert change in refusal
    assert "Hp was (0 to 8), and is now (0 to 9)" in refusal
    assert "HasKey" not in refusal
    assert "did not have" in run("resume run --rename Atack=Strike", status=1)
    assert files("run") == old

    found = run("resume run --rename Attack=Strike --rename Wait=Rest --evaluations 700 --json")
    assert found["evaluations"] > 400
    assert files("run/before-1") == old
    assert Path("run/generations.csv").read_text().count("\n") > rows
    for tree in Path("run").glob("*.bt"):
        assert "Attack" not in run(f"show {tree}")
    assert run("resume run --json")["evaluations"] == found["evaluations"]


def test_only_an_action_that_the_result_does_not_use_can_go(run):
    edit_game(("actions: { Wait: {},", "actions: { Wait: {}, Sing: {},"))
    Path("own.bt").write_text(
        "selector { keep { sequence { (Rat.Distance <= 1) Attack(Rat) } } explore Wait }"
    )
    run(
        "evolve --start-from own.bt --search ga --population 30 --evaluations 60 --max-steps 40 --out run"
    )
    assert "Sing" not in Path("run/pruned.bt").read_text()
    edit_game((" Sing: {},", ""))
    run("resume run --rescore --evaluations 120")
    assert "Sing" not in Path("run/grammar.bnf").read_text()
    before = files("run")
    edit_game(*NEW_NAME)
    assert "--rename" in run("resume run --rescore", status=1)
    assert files("run") == before


def test_a_tree_file_is_read_with_new_names(run):
    score = run("eval hand-written.bt --seeds 1-5 --json")["mean_score"]
    edit_game(*NEW_NAME, ("Rat", "Bat"))
    assert (
        run("eval hand-written.bt --seeds 1-5 --rename Attack=Strike,Rat=Bat --json")["mean_score"]
        == score
    )
    tree = niwaki.Tree.load("hand-written.bt", game=GAME, rename={"Attack": "Strike", "Rat": "Bat"})
    assert "(Bat.Distance <= 1) Strike(Bat)" in str(tree)


def test_every_game_knows_success_and_failure():
    task = niwaki.GymTask("CartPole-v1")
    plain = task.score("PushLeft", [1, 2]).mean
    assert (
        task.score(
            "selector { sequence { Failure PushRight } sequence { Success PushLeft } }", [1, 2]
        ).mean
        == plain
    )


def test_check_does_not_blame_a_game_for_its_own_poor_play(run):
    edit_game(
        ('HasKey: "bool" }', 'HasKey: "bool", Won: "bool" }'),
        ("HasKey: hasKey }", "HasKey: hasKey, Won: false }"),
    )
    found = run("check --json")
    assert found["warnings"] == []
    assert any("Won stayed 0" in it for it in found["notes"])
