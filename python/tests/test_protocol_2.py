"""Named numbers, squads, two sides and batches."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import niwaki

EXAMPLES = Path(__file__).parents[2] / "examples"
SQUAD = f"run:node {EXAMPLES / 'squad/game.js'}"
HAND_WRITTEN = EXAMPLES / "squad/hand-written.bt"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def relay(**changes):
    script = Path(__file__).with_name("relay_game.py")
    return "run:" + shlex.join([sys.executable, str(script), json.dumps(changes)])


def sent(text):
    Path("log").write_text("")
    game = relay(log="log")
    niwaki.score(niwaki.Tree.parse(text, game=game), [1], game=game, deterministic=False)
    return [json.loads(line) for line in Path("log").read_text().splitlines()]


def files(run):
    return {file.name: file.read_text() for file in Path(run).iterdir()}


def test_each_agent_has_its_own_place_and_hears_of_its_own_halt():
    charge, wait = {"action": "Charge"}, {"action": "Wait"}
    messages = sent("reactive_sequence { (Stance == Standing) Charge }")
    rounds = [charge, charge | {"resumed": True}, wait | {"halted": "Charge"}, wait]
    assert messages == [message for message in rounds for _ in "ab"]


def test_numbers_are_sent_by_name():
    numbers = sent("Throw(count: 2.2, far: Turn)")[1]["numbers"]
    assert json.dumps(numbers) == '{"far": 1.0, "count": 2}'


def test_slots_change_no_file():
    for slots in 1, 64:
        niwaki.evolve(str(slots), game=relay(greeting={"slots": slots}), total_steps=20_000)
    assert files("1") == files("64")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"greeting": {"idle": None}}, 'must name its "idle"'),
        ({"greeting": {"idle": "Throw"}}, "may not have numbers"),
        ({"greeting": {"slots": 5000}}, "from 1 to 4096"),
        ({"greeting": {"sides": 2}}, 'without "side"'),
        ({"answer": {"side": 1}}, 'does not declare "sides"'),
        ({"answer": {"agent": [1]}}, "a number or a name"),
        ({"answer": {"agent": None}}, "not in all"),
        ({"answer": {"status": "failure", "agent": "z"}}, "the same one goes on"),
        ({"answer": {"measures": {"Turn": 3, "Stance": "Lying"}}}, "only Standing, Crouching"),
        ({"answer": {"measures": {"Turn": 3.5, "Stance": "Standing"}}}, "as whole"),
        ({"answer": {"slot": 9}, "greeting": {"slots": 2}}, "the slot 9"),
        ({"line": {"batch": []}}, "messages with one of 0"),
        ({"line": {"measures": {}}}, 'without "batch"'),
    ],
)
def test_a_fault_is_named(changes, words):
    Path("tree.bt").write_text("Wait")
    with pytest.raises(Exception, match=re.escape(words)):
        niwaki.score("tree.bt", [1], game=relay(**changes))


def test_a_vast_range_is_refused_before_the_run():
    measures = {"Turn": [-1e300, 1e300], "Stance": ["Standing", "Crouching"]}
    with pytest.raises(niwaki.NiwakiError, match="`Turn` goes past ±1e100"):
        niwaki.evolve("run", game=relay(greeting={"measures": measures}))
    assert not Path("run").exists()


@needs_node
def test_a_squads_export_scores_what_niwaki_said():
    ours = niwaki.Tree.parse(
        "selector { cooldown 3 { TakeCover } chance 0.8 { Shoot } Reload Advance }", game=SQUAD
    )
    ours.save("ours.js")
    niwaki.Tree.load(HAND_WRITTEN, game=SQUAD).save("theirs.js")
    printed = subprocess.check_output(
        ["node", EXAMPLES / "squad/play.js", "ours.js", "theirs.js"], text=True
    )
    score = niwaki.score(ours, range(2001, 3001), game=SQUAD, opponent=HAND_WRITTEN)
    assert float(printed.split()[-1]) == pytest.approx(score.mean)
    assert int(printed.split()[1]) == score.totals["won"]
    found = niwaki.explain(ours, game=SQUAD, opponent=HAND_WRITTEN)
    rewards = sum(it["reward"] for it in [*found.blocks, found.idle])
    assert rewards / 20 == pytest.approx(found.mean_score, abs=0.05)


@pytest.mark.parametrize("search", ["memetic", "ga"])
@pytest.mark.parametrize(("metrics", "action"), [("won lost", "Fight"), ("up down", "Loot")])
def test_self_play_goes_by_wins_if_the_game_tells_them(metrics, action, search):
    script = Path(__file__).with_name("raid_game.py")
    game = f"run:{shlex.join([sys.executable, str(script)])} {metrics}"
    size = {"population": 20} if search == "ga" else {}
    result = niwaki.evolve("run", game=game, search=search, evaluations=3000, **size)
    assert str(result.pruned_tree).strip() == action


@needs_node
def test_self_play_resumes_and_ranks_its_champions(script):
    def stop(progress):
        if progress.generations == 3:
            raise KeyboardInterrupt

    niwaki.evolve("whole", game=SQUAD, total_steps=150_000)
    with pytest.raises(KeyboardInterrupt):
        niwaki.evolve("parts", game=SQUAD, total_steps=150_000, progress=stop)
    niwaki.resume("parts", game=SQUAD)
    assert files("parts") == files("whole")
    assert "champion-" in niwaki.report("whole").read_text(encoding="utf-8")

    Path("wait.bt").write_text("Wait")
    line = [script, "tournament", HAND_WRITTEN, "wait.bt", "--game", SQUAD, "--json"]
    first, second = json.loads(subprocess.check_output(line))["standings"]
    assert first["overall"]["mean"] == -second["against"][0]["mean"] > 1


@pytest.mark.skipif(not shutil.which("dotnet"), reason="dotnet is not installed")
def test_the_loop_in_c_sharp_serves_batches():
    shutil.copy(EXAMPLES / "serve/Serve.cs", ".")
    Path("Game.cs").write_text("""
        using System.Text.Json;
        using Fields = System.Collections.Generic.Dictionary<string, object>;
        Niwaki.Serve(new Fields { ["idle"] = "Wait", ["slots"] = 4, ["measures"] = new { Seed = new[] { 0, 9 } },
            ["actions"] = new { Wait = new { }, Say = new { it = new[] { 0, 9 } } } }, seed => new Echo(seed));
        record Echo(long Seed) : IEpisode {
            public Fields Observe() => new() { ["measures"] = new { Seed } };
            public Fields Act(JsonElement it) => new() { ["reward"] = it.GetProperty("numbers").GetProperty("it").GetDouble(), ["done"] = true };
            public string Picture() => "";
        }""")
    Path(
        "game.csproj"
    ).write_text("""<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>
        <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
        <UseAppHost>false</UseAppHost><NuGetAudit>false</NuGetAudit></PropertyGroup></Project>""")
    subprocess.run(
        shlex.split("dotnet build --source . --disable-build-servers -o out"), check=True
    )
    Path("tree.bt").write_text("Say(Seed)")
    assert niwaki.score("tree.bt", range(1, 10), game="run:dotnet out/game.dll").mean == 5
