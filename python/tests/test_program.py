"""Games that are programs."""

import json
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import niwaki

DUEL = Path(__file__).parents[2] / "examples/duel"
SEEDED_NODE = ["node", "--require", str(Path(__file__).with_name("seeded_random.js"))]
# With one thread, this has the same luck in every run.
SEEDED_DUEL = "run:" + shlex.join([*SEEDED_NODE, str(DUEL / "game.js"), "64"])
WALK = f"run:{sys.executable} {Path(__file__).with_name('program_game.py')}"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tree.bt").write_text("selector { Leap Rest }")


@pytest.fixture
def command(built):
    def start(line, game):
        words = [built["niwaki"], *line.split(), "--game", game]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # It must not need Python.
        return subprocess.Popen(words, text=True, env={"NIWAKI_PYTHON": "none"}, **pipes)

    return start


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_none_is_left():
    def is_alive(pid):
        try:
            return "zombie" not in Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return False

    until(lambda: not any(map(is_alive, Path("pids").read_text().split())))


def sent(text):
    Path("messages").write_text("")
    niwaki.score(niwaki.Tree.parse(text, game=WALK), [1], game=WALK, deterministic=False)
    return [json.loads(line) for line in Path("messages").read_text().splitlines()]


def test_a_failure_takes_no_time_and_a_running_action_is_resumed():
    leap, rest, resumed = {"action": "Leap"}, {"action": "Rest"}, {"resumed": True}
    assert sent("selector { Leap Rest }") == [{"reset": 1}, *[leap, leap, rest, rest | resumed] * 2]
    walk = {"action": "Walk", "numbers": {"by": 2}}
    assert sent("sequence { Walk(9 Place) }")[1] == walk
    halting = "reactive_selector { sequence { Tired Walk(2) } sequence { Leap Rest } }"
    assert sent(halting)[1:4] == [leap, walk, walk]
    assert sent("sequence { }")[1] == rest
    assert_none_is_left()


def test_python_has_every_function_for_it():
    assert niwaki.score("tree.bt", range(1, 4), game=WALK).mean == 6
    assert niwaki.explain("tree.bt", game=WALK).blocks[1]["ticks"] == 80
    assert "at 3" in niwaki.watch("tree.bt", seed=3, game=WALK).read_text(encoding="utf-8")
    assert niwaki.improve("tree.bt", game=WALK, evaluations=1500).after.mean > 11
    assert_none_is_left()


def test_check_tells_what_it_finds():
    found = niwaki.check(WALK)
    assert (found["deterministic"], found["frames"], found["steps"]) == (True, True, [6, 6])
    assert [it["failed"] > 0 for it in found["actions"]] == [True, False, False]
    assert found["metrics"] == ["leaps"] and found["steps_a_second"] > 0
    assert niwaki.check(f"{WALK} noisy")["warnings"][0].startswith("the same seed and actions gave")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("crash 0", "exit status: 3"),
        ("crash 3", "exit status: 3"),
        ("hang 0", "did not answer within 2 s"),
        ("hang 3", 'it was sent: {"action":"Leap"}'),
        ("flood-line 3", "flooded"),
        ("flood-output 0", "flooded"),
        ("flood-log 3", "flooded"),
        ("broken 3", 'line 6 of its output: {"measures": {"Place": 1,, }}'),
        ("nan 1", "NaN"),
        ("null 3", "NaN"),
        ("undeclared 3", '"Plaice"'),
        ("missing 3", '"Tired"'),
        ("unrewarded 3", '"reward"'),
        ("metric 3", '"falls"'),
        ("twice 3", "not asked for"),
    ],
)
def test_a_fault_is_named_with_the_log(command, fault, words):
    limit = 2 if "hang" in fault else 60
    process = command(f"eval tree.bt --threads 1 --answer-seconds {limit}", f"{WALK} {fault}")
    out, errors = process.communicate(timeout=60)
    assert (process.returncode, out) == (1, "") and len(errors) < 6000
    assert words in errors and "the end of its log" in errors
    assert "last words" in errors or fault.startswith("flood")
    assert_none_is_left()


def test_a_command_is_split_without_a_shell(command):
    for game, words in [("run:", "needs a command"), ("run:no-such 'a b'; ls", "`no-such`")]:
        assert words in command("leaves", game).communicate()[1]


def test_a_crash_keeps_the_finished_generations(command):
    line = "evolve --search ga --population 10 --evaluations 300 --threads 1 --out"
    assert "resume run" in command(f"{line} run", f"{WALK} crash 900").communicate()[1]
    assert niwaki.load_run("run").history
    command("resume run", WALK).communicate()
    command(f"{line} whole", WALK).communicate()
    assert niwaki.load_run("run").history == niwaki.load_run("whole").history


@pytest.mark.parametrize("when", [0, 30])
def test_ctrl_c_ends_a_game_that_hangs(command, when):
    Path("messages").touch()
    process = command("evolve --out run --answer-seconds 500 --threads 1", f"{WALK} hang {when}")
    until(lambda: Path("pids").exists() and Path("pids").read_text())
    until(lambda: len(Path("messages").read_text().splitlines()) == when)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=60) == 130
    assert_none_is_left()


@needs_node
def test_the_example_goes_from_behaviortree_cpp_to_javascript():
    def alone(tree):
        tree.save("policy.js")
        printed = subprocess.check_output([*SEEDED_NODE, DUEL / "play.js", "policy.js"], text=True)
        return float(printed.split()[-1])

    given = niwaki.Tree.load(DUEL / "tree.xml", game=SEEDED_DUEL)
    found = niwaki.improve(given, game=SEEDED_DUEL, total_steps=500_000, threads=1)
    # Five standard errors of Niwaki's 200 episodes, and a little for the other 2,000.
    assert alone(found.tree) == pytest.approx(
        found.after.mean, abs=5.5 * found.after.standard_error
    )
    assert alone(found.tree) > alone(given) + 2


@needs_node
def test_a_noisy_games_result_loses_its_redundant_rules():
    # It stops too far away, so that the search has something to gain and its tree is the result.
    Path("start.bt").write_text("""selector {
        sequence { FoeAims Dodge } sequence { (Distance > 7) Move(-1) }
        sequence { (Ammo >= 3) Shoot } sequence { (Ammo == 2) Shoot } sequence { (Ammo == 1) Shoot }
        Reload Reload }""")
    result = niwaki.evolve(
        "run", game=SEEDED_DUEL, start_from="start.bt", total_steps=200_000, threads=1
    )
    assert len(result.pruned_tree.blocks) <= 5 and result.fresh_score > 18
    assert str(result.pruned_tree).count("Shoot") == 1
